import 'dart:async';
import 'dart:io';

import '../exceptions.dart';
import 'transport.dart';

Transport platformTransport() => IoTransport();

/// The default wherever there is `dart:io`.
final class IoTransport implements Transport {
  /// Give a [client] for other certificates or proxies. It is closed with the transport.
  IoTransport([HttpClient? client])
    : _client = client ?? (HttpClient()..connectionTimeout = const Duration(seconds: 10));

  final HttpClient _client;

  @override
  Future<Response> send(Request request) async {
    final outgoing = await _connect(request);
    unawaited(request.aborted.then((_) => outgoing.abort()));
    try {
      request.headers.forEach(outgoing.headers.set);
      outgoing
        ..followRedirects = false
        ..contentLength = request.body == null ? 0 : request.body?.length ?? -1;
      if (request.body case final body?) {
        // Its failure is also that of `addStream`.
        outgoing.done.ignore();
        await outgoing.addStream(body.open());
      }
      final incoming = await outgoing.close();
      final headers = <String, String>{};
      incoming.headers.forEach((name, values) => headers[name] = values.join(', '));
      final body = incoming.handleError((Object error) => throw ConnectionException(error));
      return Response(incoming.statusCode, headers, body);
    } on Object catch (error) {
      outgoing
        ..done.ignore()
        ..abort();
      if (error is HttpException || error is SocketException || error is TlsException) {
        throw ConnectionException(error);
      }
      rethrow;
    }
  }

  Future<HttpClientRequest> _connect(Request request) async {
    try {
      return await _client.openUrl(request.method, request.url);
    } on IOException catch (error) {
      throw ConnectionException(error, wasSent: false);
    }
  }

  @override
  void close() => _client.close(force: true);
}
