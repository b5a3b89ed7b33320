import 'dart:convert';
import 'dart:io';
import 'dart:typed_data';

import 'package:tenon/tenon.dart';

final vectors =
    jsonDecode(
          File.fromUri(
            Platform.script.resolve('../../../docs/peer-vectors.json'),
          ).readAsStringSync(),
        )
        as Json;

Uint8List unhex(Object? hex) => Uint8List.fromList([
  for (final pair in RegExp('..').allMatches(hex as String)) int.parse(pair[0]!, radix: 16),
]);
