// Tenon's client for firmware. docs/client-c.md is its manual.

#ifndef TENON_H
#define TENON_H

#include "tenon/stream.h"
#include "tenon/telemetry.h"
#include "tenon/tools.h"
#include "tenon/update.h"
#include "tenon/voice.h"

#endif
