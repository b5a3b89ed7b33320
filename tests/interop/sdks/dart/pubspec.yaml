name: sdks
publish_to: none

environment:
  sdk: ^3.8.0

dependencies:
  tenon:
    path: ../../../../sdk/dart
