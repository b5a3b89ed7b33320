import 'dart:io';

String variable(String name) => Platform.environment[name]!;
