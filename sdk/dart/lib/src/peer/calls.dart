import 'dart:async';
import 'dart:collection';

import '../body.dart';
import '../exceptions.dart';
import '../transport/transport.dart';
import 'call.dart';
import 'frame.dart';

const _mostCalls = 64, _lastId = 0xffffffff;

/// The open calls of a connection. As a [Transport], it reads only a URL's path and query.
final class Calls implements Transport {
  Calls(this._sizes, {required this.post, required this.serve, required this.hangUp});

  final Sizes _sizes;
  final void Function(Frame) post;
  final void Function(Call, String method) serve;
  final void Function([TenonException?]) hangUp;

  final _open = <int, Call>{};

  /// Those beyond [_mostCalls], which the host would refuse.
  final _waiting = Queue<Completer<void>>();
  var _places = _mostCalls, _nextId = 1;
  ClosedException? _closed;

  @override
  Future<Response> send(Request request) {
    final Request(:method, :url, :headers, :body) = request;
    final line = '$method ${url.path}${url.hasQuery ? '?${url.query}' : ''}';
    final fields = {...headers, 'content-length': ?body?.length?.toString()};
    return exchange(line, fields, body, request.aborted);
  }

  /// Completes at the reply's head.
  Future<Response> exchange(
    String line,
    Map<String, String> fields,
    Body? body,
    Future<void>? aborted,
  ) async {
    // A head that cannot be sent fails here, before it has a place or an id.
    Frame(Kind.call, line: line, fields: fields).encode();
    final outgoing = await outgoingOf(body);
    await _takePlace(aborted);
    if (_nextId > _lastId) hangUp(const ConnectionException('it has used up the ids of calls'));
    if (_closed case final closed?) throw closed;
    final call = _add(_nextId);
    _nextId += 2;
    unawaited(call.over.then((_) => _leavePlace()));
    aborted?.whenComplete(() => call.cancel(const CancelledException())).ignore();
    call.begin(Kind.call, line, fields, outgoing);
    final head = await call.head;
    if (int.tryParse(head.line) case final status?) return Response(status, head.fields, call.body);
    final failure = UnexpectedAnswerException('"${head.line}" is not a status');
    call.cancel(failure);
    throw failure;
  }

  /// Throws a [FormatException] if the host breaks the protocol.
  void take(Frame frame) {
    if (frame.kind == Kind.call) {
      if (frame.id.isOdd || _open.containsKey(frame.id)) {
        throw FormatException('it cannot make a call with the id ${frame.id}');
      }
      serve(_add(frame.id), frame.line);
    }
    // Frames of a call that is over may still arrive.
    _open[frame.id]?.take(frame);
  }

  void endAll(ClosedException closed) {
    _closed = closed;
    for (final call in _open.values) {
      call.end(closed);
    }
    while (_waiting.isNotEmpty) {
      _waiting.removeFirst().completeError(closed);
    }
  }

  @override
  void close() => hangUp();

  Call _add(int id) {
    final call = _open[id] = Call(id, _sizes, post);
    unawaited(call.over.then((_) => _open.remove(id)));
    return call;
  }

  Future<void> _takePlace(Future<void>? aborted) async {
    if (_closed case final closed?) throw closed;
    if (_places > 0) {
      _places--;
      return;
    }
    final place = Completer<void>();
    _waiting.add(place);
    aborted?.whenComplete(() {
      if (_waiting.remove(place)) place.completeError(const CancelledException());
    }).ignore();
    await place.future;
  }

  void _leavePlace() => _waiting.isEmpty ? _places++ : _waiting.removeFirst().complete();
}
