import 'dart:async';
import 'dart:js_interop';
import 'dart:typed_data';

import '../exceptions.dart';
import 'transport.dart';

Transport platformTransport() => _FetchTransport();

/// The default on the web.
final class _FetchTransport implements Transport {
  final _open = <_AbortController>{};

  @override
  Future<Response> send(Request request) async {
    // Not all browsers can stream an upload.
    final body = BytesBuilder();
    await request.body?.open().forEach(body.add);
    final controller = _AbortController();
    _open.add(controller);
    unawaited(request.aborted.then((_) => _end(controller)));
    final options = _Options(
      method: request.method,
      headers: request.headers.jsify(),
      body: request.body == null ? null : body.takeBytes().toJS,
      redirect: 'manual',
      cache: 'no-store',
      signal: controller.signal,
    );
    try {
      final answer = await _fetch('${request.url}', options).toDart;
      final headers = <String, String>{};
      answer.headers.forEach(((String value, String name) => headers[name] = value).toJS);
      return Response(answer.status, headers, _read(answer.body?.getReader(), controller));
    } on Object catch (error) {
      _end(controller);
      // `fetch` does not tell whether it had connected.
      throw ConnectionException(error);
    }
  }

  Stream<List<int>> _read(_Reader? reader, _AbortController controller) async* {
    try {
      while (reader != null) {
        final piece = (await reader.read().toDart).value;
        if (piece == null) return;
        yield piece.toDart;
      }
    } on Object catch (error) {
      throw ConnectionException(error);
    } finally {
      _end(controller);
    }
  }

  void _end(_AbortController controller) {
    if (_open.remove(controller)) controller.abort();
  }

  @override
  void close() => _open.toList().forEach(_end);
}

@JS('fetch')
external JSPromise<_Answer> _fetch(String url, _Options options);

extension type _Options._(JSObject _) implements JSObject {
  external factory _Options({
    String method,
    JSAny? headers,
    JSUint8Array? body,
    String redirect,
    String cache,
    JSObject signal,
  });
}

@JS('AbortController')
extension type _AbortController._(JSObject _) implements JSObject {
  external factory _AbortController();
  external JSObject get signal;
  external void abort();
}

extension type _Answer._(JSObject _) implements JSObject {
  external int get status;
  external _Headers get headers;
  external _ReadableStream? get body;
}

extension type _Headers._(JSObject _) implements JSObject {
  external void forEach(JSFunction take);
}

extension type _ReadableStream._(JSObject _) implements JSObject {
  external _Reader getReader();
}

extension type _Reader._(JSObject _) implements JSObject {
  external JSPromise<_Piece> read();
}

extension type _Piece._(JSObject _) implements JSObject {
  external JSUint8Array? get value;
}
