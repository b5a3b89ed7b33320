apiVersion: v2
name: tenon
description: A plugin host for AI agents
type: application
version: 0.1.0
appVersion: 0.1.0
