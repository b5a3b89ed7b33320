import 'dart:io';
import 'dart:typed_data';

import '../exceptions.dart';
import 'channel.dart';

/// A WebSocket of `dart:io`, as a peer's channel.
final class WebSocketDataChannel implements DataChannel {
  const WebSocketDataChannel(this._socket);

  /// [url] is the host's, such as `http://127.0.0.1:7878`.
  static Future<WebSocketDataChannel> connect(String url, String workspace) async {
    final origin = url.replaceFirst(RegExp('^http'), 'ws').replaceFirst(RegExp(r'/+$'), '');
    final route = '$origin/v1/workspaces/${Uri.encodeComponent(workspace)}/peers/websocket';
    try {
      final socket = await WebSocket.connect(route, compression: CompressionOptions.compressionOff);
      // Or else a connection that is lost in silence would seem to stand for ever.
      return WebSocketDataChannel(socket..pingInterval = const Duration(seconds: 30));
    } on IOException catch (error) {
      throw ConnectionException(error, wasSent: false);
    }
  }

  final WebSocket _socket;

  @override
  Stream<Uint8List> get messages => _socket
      .where((message) => message is List<int>)
      .map((message) => message is Uint8List ? message : Uint8List.fromList(message as List<int>));

  @override
  void send(Uint8List message) => _socket.add(message);

  @override
  Future<void> close() => _socket.close(WebSocketStatus.normalClosure);
}
