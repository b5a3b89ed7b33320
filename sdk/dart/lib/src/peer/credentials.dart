import 'dart:async';
import 'dart:convert';
import 'dart:typed_data';

import '../json.dart';

/// Who a peer is.
sealed class Credentials {
  const Credentials();
}

/// A person's or an application's. The connection ends when the token does.
final class TokenCredentials extends Credentials {
  /// With null, the `Authorization` header of the request that opened the channel counts.
  const TokenCredentials(this.token);

  final String? token;
}

/// A device's Ed25519 key. Dart has no such signatures of its own, so the application makes them.
final class DeviceCredentials extends Credentials {
  const DeviceCredentials({
    required this.publicKey,
    required this.sign,
    this.binding = Binding.webSocket,
    this.registration,
    this.onPairing,
    this.name,
  });

  /// Its 32 bytes.
  final List<int> publicKey;

  /// Gives the 64 bytes of a message's signature.
  final FutureOr<List<int>> Function(Uint8List message) sign;
  final Binding binding;

  /// A token by which a key that is not known joins.
  final String? registration;

  /// Lets such a key wait with a code instead. It has to show the code.
  final void Function(String code, Duration expiresIn)? onPairing;

  /// What a device that joins would like to be called.
  final String? name;
}

/// Ties a device's signature to its connection.
extension type const Binding._(String text) {
  /// Of the bodies of the request and the reply that made the connection.
  Binding.webRtc({
    required List<int> offer,
    required List<int> answer,
    required List<int> Function(List<int>) sha256,
  }) : text =
           'webrtc ${_hex(sha256(offer), 32, 'a SHA-256')} ${_hex(sha256(answer), 32, 'a SHA-256')}';

  static const webSocket = Binding._('websocket');
}

Future<Json> helloOf(Credentials credentials, String workspace, String nonce) async {
  switch (credentials) {
    case TokenCredentials(:final token):
      return {'token': ?token};
    case DeviceCredentials(:final publicKey, :final sign, :final binding, :final registration):
      final text = utf8.encode('tenon-device-1\n$workspace\n$nonce\n${binding.text}');
      return {
        'key': _hex(publicKey, 32, 'a public key'),
        'signature': _hex(await sign(text), 64, 'a signature'),
        'registration': ?registration,
        if (registration == null && credentials.onPairing != null) 'pair': true,
        'name': ?credentials.name,
      };
  }
}

String _hex(List<int> bytes, int length, String what) => bytes.length == length
    ? bytes.map((byte) => byte.toRadixString(16).padLeft(2, '0')).join()
    : throw ArgumentError('$what has $length bytes, and not ${bytes.length}');
