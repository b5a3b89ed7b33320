import 'dart:async';
import 'dart:math';
import 'dart:typed_data';

import '../body.dart';
import '../exceptions.dart';
import '../link.dart';
import 'frame.dart';

const hostWindow = 65536;

/// The largest frame that the peer takes, and how much of one body may wait unread.
typedef Sizes = ({int frame, int window});

/// One that either end has made: a body each way, and the credit for both.
final class Call {
  Call(this.id, this._sizes, this._send) {
    _incoming.onCancel = () {
      if (isOwn) cancel(const CancelledException());
    };
  }

  final int id;
  final Sizes _sizes;
  final void Function(Frame) _send;

  final _head = Completer<Frame>()..future.ignore();
  final _over = Completer<void>();
  final _incoming = StreamController<List<int>>();

  /// Of the host's body: what it has not got credit back for, and how much of that has been read.
  var _outstanding = 0, _consumed = 0;
  var _credit = hostWindow;
  Completer<void>? _creditArrives;

  bool get isOwn => id.isOdd;

  /// The reply's first frame.
  Future<Frame> get head => _head.future;
  Future<void> get over => _over.future;

  /// The host's. A piece earns credit as it is delivered, so a paused listener holds the host up.
  Stream<List<int>> get body => _incoming.stream.map((piece) {
    // It is saved up, so that small pieces do not each cost a frame.
    if ((_consumed += piece.length) >= _sizes.window ~/ 2 && !_incoming.isClosed) {
      final due = _consumed;
      _outstanding -= due;
      _consumed = 0;
      _send(Frame(Kind.credit, id: id, credit: due));
    }
    return piece;
  });

  /// Throws a [FormatException] if the host breaks the protocol.
  void take(Frame frame) {
    if (_over.isCompleted) return;
    if (frame.kind == Kind.cancel) return end(const ConnectionException('it broke the call off'));
    if (frame.kind == Kind.credit) {
      _credit += frame.credit;
      return _wake();
    }
    if (_incoming.isClosed || (frame.kind == Kind.reply) != (isOwn && !_head.isCompleted)) {
      throw FormatException('a frame of call $id is out of order');
    }
    if ((_outstanding += frame.body.length) > _sizes.window) {
      throw FormatException('the body of call $id is beyond its credit');
    }
    if (frame.kind == Kind.reply) _head.complete(frame);
    if (frame.body.isNotEmpty) _incoming.add(frame.body);
    if (frame.isLast) _incoming.close().ignore();
    if (frame.isLast && isOwn) end();
  }

  /// Sends the first frame at once, since the ids of calls have to count up, and then the rest.
  void begin(Kind kind, String line, Map<String, String> fields, Outgoing outgoing) {
    if (_over.isCompleted) return;
    final (:whole, :rest) = outgoing;
    final room = _sizes.frame - Frame(kind, line: line, fields: fields).encode().length;
    final fits = whole != null && whole.length <= max(room, 0);
    _send(Frame(kind, id: id, line: line, fields: fields, isLast: fits, body: fits ? whole : []));
    if (!fits) {
      unawaited(_stream(whole == null ? rest : Stream.value(whole)).catchError(cancel));
    } else if (!isOwn) {
      end();
    }
  }

  Future<void> _stream(Stream<List<int>> body) async {
    final pieces = StreamIterator(body);
    // A source that is waiting for more is let go of, too.
    over.then((_) => pieces.cancel()).ignore();
    while (await pieces.moveNext()) {
      final piece = pieces.current;
      for (var sent = 0; sent < piece.length;) {
        while (_credit == 0 && !_over.isCompleted) {
          await (_creditArrives = Completer()).future;
        }
        if (_over.isCompleted) return;
        final size = min(min(piece.length - sent, _credit), _sizes.frame - framePrefix);
        _credit -= size;
        _send(Frame(Kind.data, id: id, body: piece.sublist(sent, sent += size)));
      }
    }
    if (_over.isCompleted) return;
    _send(Frame(Kind.data, id: id, isLast: true));
    if (!isOwn) end();
  }

  /// Ends it, and tells the host.
  void cancel(Object error) {
    if (_over.isCompleted) return;
    end(error);
    _send(Frame(Kind.cancel, id: id));
  }

  /// What is still awaited of the host fails with [error].
  void end([Object error = const CancelledException()]) {
    if (_over.isCompleted) return;
    _over.complete();
    _wake();
    if (!_head.isCompleted) _head.completeError(error);
    if (!_incoming.isClosed) _incoming.addError(error);
    _incoming.close().ignore();
  }

  void _wake() {
    _creditArrives?.complete();
    _creditArrives = null;
  }
}

/// A body to send: all of it, or else a stream.
typedef Outgoing = ({List<int>? whole, Stream<List<int>> rest});

Outgoing outgoingBytes(List<int> whole) => (whole: whole, rest: const Stream.empty());

/// A small body is read first, so that its call can be one frame.
Future<Outgoing> outgoingOf(Body? body) async => switch (body) {
  null => outgoingBytes(Uint8List(0)),
  Body(length: final length?) when length < largestFrame => outgoingBytes(
    await readWhole(body.open()),
  ),
  _ => (whole: null, rest: body.open()),
};
