import 'dart:convert';

import 'cancellation.dart';
import 'exceptions.dart';
import 'json.dart';
import 'link.dart';
import 'retries.dart';
import 'route.dart';
import 'sse.dart';

/// The host sends a comment every 15 seconds, so a stream that is silent for longer has broken.
const _longestSilence = Duration(seconds: 45);

/// A thread's events, or a service's, across as many connections as it takes.
final class Feed {
  Feed(this._owner, this._cancellation, {int? after, this.topic, this.hasReachedHost = false})
    : _lastId = after?.toString();

  final Route _owner;
  final Cancellation _cancellation;
  final String? topic;

  /// A host that has never answered is more likely a wrong URL than a restart.
  bool hasReachedHost;
  String? _lastId;
  final _failing = Stopwatch();
  var _failures = 0;

  /// Each one's name and data. It has no end but an error.
  Stream<(String, Json)> events() async* {
    while (true) {
      try {
        await for (final frame in _connection()) {
          if (frame.name == 'error') throw exceptionIn(utf8.encode(frame.data));
          _lastId = frame.id ?? _lastId;
          // A service's first frame has only an id, so that an early break loses nothing.
          if (frame.data.isEmpty) continue;
          _failures = 0;
          yield switch (tryDecode(frame.data)) {
            final Json data => (frame.name, data),
            _ => throw UnexpectedAnswerException(frame.data),
          };
        }
        throw const ConnectionException('it ended the stream');
      } on TenonException catch (error) {
        _failing.start();
        final pause = error.pauseAfter(_failures++);
        if (!_couldMend(error) || _failing.elapsed + pause > _owner.link.patience) rethrow;
        await sleep(pause, [_owner.link.life, _cancellation]);
      }
    }
  }

  Stream<ServerEvent> _connection() async* {
    final ask = Ask(
      'GET',
      query: {'topic': topic},
      headers: {'accept': 'text/event-stream', 'last-event-id': ?_lastId},
      silence: _longestSilence,
      cancellation: _cancellation,
    );
    final response = await (_owner / 'events').exchange(ask, (response) => response);
    if (response.headers['content-type'] case final type? when !type.contains('event-stream')) {
      response.body.listen(null).cancel().ignore();
      throw UnexpectedAnswerException('$type in place of events', status: response.status);
    }
    hasReachedHost = true;
    _failing
      ..stop()
      ..reset();
    yield* response.body.expand(SseParser().add);
  }

  bool _couldMend(TenonException error) => switch (error) {
    _ when !hasReachedHost => false,
    // A token that ends in mid-stream is renewed when the next connection is refused.
    ApiException(code: ErrorCode.unauthorized, status: null) => true,
    _ => error.isPassing,
  };
}
