name: tenon
description: The client for Tenon, a plugin host for AI agents, over HTTP or the peer protocol.
version: 0.1.0
publish_to: none

environment:
  sdk: ^3.8.0
