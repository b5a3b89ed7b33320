import 'dart:async';

import 'body.dart';
import 'cancellation.dart';
import 'exceptions.dart';
import 'transport/transport.dart';

/// Ends one attempt that is cancelled, or whose host is silent for too long.
final class Watch {
  Watch(this._silence, List<Cancellation> cancellations) {
    _forget = listenToAll(cancellations, _fail);
  }

  final Duration _silence;
  final _aborted = Completer<void>();
  final _head = Completer<Response>();
  late final void Function() _forget;
  StreamController<List<int>>? _body;
  Timer? _timer;

  Future<Response> send(
    Transport transport,
    String method,
    Uri url,
    Map<String, String> headers,
    Body? body,
  ) {
    _restart();
    final request = Request(
      method,
      url,
      headers: headers,
      body: body == null ? null : Body.stream(() => _upload(body), length: body.length),
      aborted: _aborted.future,
    );
    unawaited(Future.sync(() => transport.send(request)).then(_answer, onError: _fail));
    return _head.future;
  }

  Stream<List<int>> _upload(Body body) => body.open().map((piece) {
    if (!_head.isCompleted) _restart();
    return piece;
  });

  void _answer(Response response) {
    if (_head.isCompleted) return response.body.listen(null).cancel().ignore();
    _timer?.cancel();
    final body = _body = StreamController<List<int>>();
    // Paused while nobody listens, and the reader's own time is not silence.
    final source = response.body.listen(
      (piece) {
        if (body.isClosed) return;
        body.add(piece);
        if (!body.isPaused) _restart();
      },
      onError: _fail,
      onDone: _finish,
    );
    unawaited(_aborted.future.then((_) => source.cancel().ignore()));
    void pause() {
      _timer?.cancel();
      source.pause();
    }

    void resume() {
      if (!body.isClosed) _restart();
      source.resume();
    }

    pause();
    body
      ..onListen = resume
      ..onPause = pause
      ..onResume = resume
      ..onCancel = () => _fail(const CancelledException());
    _head.complete(Response(response.status, response.headers, body.stream));
  }

  void _restart() {
    _timer?.cancel();
    _timer = Timer(_silence, () {
      _fail(ConnectionException(TimeoutException('it was silent', _silence)));
    });
  }

  void _fail(Object error, [StackTrace? trace]) {
    if (!_head.isCompleted) {
      _head.completeError(error, trace);
    } else if (_body case final body? when !body.isClosed) {
      body.addError(error, trace);
    } else {
      return;
    }
    _aborted.complete();
    _finish();
  }

  void _finish() {
    _timer?.cancel();
    _forget();
    _body?.close().ignore();
  }
}
