import 'dart:typed_data';

/// Carries whole binary messages: a WebSocket, or a WebRTC data channel.
abstract interface class DataChannel {
  /// It is listened to once, keeps what came before that, and ends with the channel.
  Stream<Uint8List> get messages;

  /// Queues a message. The protocol's credit bounds how much of the bodies can be waiting.
  void send(Uint8List message);

  /// It is called once.
  Future<void> close();
}
