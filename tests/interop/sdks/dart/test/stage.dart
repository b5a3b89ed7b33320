/// The real host, which ../../live.py sets up.
library;

import 'dart:io';
import 'dart:math';
import 'dart:typed_data';

import 'package:tenon/io.dart';
import 'package:tenon/peer.dart';

export '../../../../../sdk/dart/test/check.dart';

final url = Platform.environment['TENON_URL']!;
final workspaceName = Platform.environment['TENON_WORKSPACE']!;
final adminToken = Platform.environment['TENON_ADMIN_TOKEN']!;
final registration = Platform.environment['TENON_REGISTRATION']!;

Future<Peer> connect(Credentials credentials, {int frame = 16384, int window = 65536}) async =>
    Peer.connect(
      await WebSocketDataChannel.connect(url, workspaceName),
      workspace: workspaceName,
      credentials: credentials,
      frame: frame,
      window: window,
    );

Uint8List noise(int size) {
  final random = Random(size);
  return Uint8List.fromList(List.generate(size, (_) => random.nextInt(256)));
}

bool areSame(List<int> a, List<int> b) =>
    a.length == b.length && a.indexed.every((byte) => b[byte.$1] == byte.$2);
