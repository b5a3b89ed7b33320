import 'events.dart';

/// One message's share of a thread's events.
///
/// It passes over the runs before that message, and makes each reply's deltas add up to that
/// reply. The host's do not: it repeats them after a reconnection, and leaves out those that the
/// reply's message has overtaken.
final class Turn {
  Turn(this._receipt);

  final int _receipt;
  var _hasBegun = false;
  var _text = _Progress(), _reasoning = _Progress();

  Iterable<ThreadEvent> take(ThreadEvent event) sync* {
    if (event is MessageAdded) {
      _hasBegun |= event.id == _receipt || event.message.queuedAs == _receipt;
    }
    switch (event) {
      case _ when !_hasBegun:
        if (event is MessageQueued && event.id == _receipt) yield event;
      case Delta(:final text, :final reasoning):
        yield* _catchUp(_text.sent + text, _reasoning.sent + reasoning);
      // Only one that is stored says that the model begins again, and not just the connection.
      case Reset(id: null):
        _text.sent = _reasoning.sent = '';
      case Reset():
        _forgetReply();
        yield event;
      case MessageAdded(:final message) when message.role == 'assistant':
        yield* _catchUp(message.text, message.reasoning);
        _forgetReply();
        yield event;
      default:
        yield event;
    }
  }

  void _forgetReply() {
    _text = _Progress();
    _reasoning = _Progress();
  }

  Iterable<ThreadEvent> _catchUp(String text, String reasoning) sync* {
    if (!text.startsWith(_text.given) && !_text.given.startsWith(text)) {
      _forgetReply();
      yield ThreadEvent.fromJson({'type': 'reset'});
    }
    final (said, thought) = (_text.advance(text), _reasoning.advance(reasoning));
    if (said.isNotEmpty || thought.isNotEmpty) {
      yield ThreadEvent.fromJson({'type': 'delta', 'text': said, 'reasoning': thought});
    }
  }
}

/// A reply as the host has sent it on this connection, and as it has been passed on.
final class _Progress {
  String sent = '', given = '';

  /// Gives what has not been passed on yet.
  String advance(String whole) {
    sent = whole;
    if (!whole.startsWith(given)) return '';
    final news = whole.substring(given.length);
    given = whole;
    return news;
  }
}
