import 'dart:typed_data';

import 'body.dart';
import 'cancellation.dart';
import 'events.dart';
import 'feed.dart';
import 'json.dart';
import 'link.dart';
import 'messages.dart';
import 'retries.dart';
import 'route.dart';
import 'turn.dart';

/// One conversation with an agent.
final class Thread {
  Thread(Route workspace, this.id) : _at = workspace / 'threads' / id;

  final String id;
  final Route _at;

  /// Sends when it is listened to, and gives the events of that message's run, up to [RunEnded].
  ///
  /// The deltas of a reply add up to that reply, also across broken connections. To cancel the
  /// subscription does not stop the run.
  Stream<ThreadEvent> chat(
    String text, {
    List<Attachment> attachments = const [],
    SendMode? mode,
    String? key,
  }) => cancellable((cancellation) async* {
    final receipt = await send(text, attachments: attachments, mode: mode, key: key);
    final feed = Feed(_at, cancellation, after: receipt.after, hasReachedHost: true);
    await for (final event in _eventsOf(feed).expand(Turn(receipt.id).take)) {
      yield event;
      if (event is RunEnded) return;
    }
  });

  /// Completes once the message is stored. The same message with the same [key] is sent once.
  Future<Receipt> send(
    String text, {
    List<Attachment> attachments = const [],
    SendMode? mode,
    String? key,
  }) {
    final body = Body.json({'text': text, 'attachments': attachments, 'mode': ?mode?.name});
    return (_at / 'messages').ask(Ask('POST', body: body, key: key ?? newKey()));
  }

  /// All that follows the event with that id, as the host sends it, and with no end.
  Stream<ThreadEvent> events({int after = 0}) =>
      cancellable((cancellation) => _eventsOf(Feed(_at, cancellation, after: after)));

  /// Newest first.
  Stream<Message> messages({int? pageSize}) => (_at / 'messages').pages({
    'limit': pageSize,
  }, (page) => (page.list<Message>('messages').reversed, {'before': ?page['next']}));

  /// An attachment, or the whole of a long result, by its [Part.blob].
  Future<Uint8List> blob(String digest) => (_at / 'blobs' / digest).bytes(const Ask('GET'));

  Future<ThreadInfo> get() => _at.get();

  Future<ThreadInfo> rename(String title) => _at.send('PATCH', {'title': title});

  /// Stops the run that is under way: its model, its tools and its sub-agents.
  Future<ThreadInfo> cancel() => (_at / 'cancel').send('POST');

  /// Goes on from where a run failed or was cancelled.
  Future<ThreadInfo> retry() => (_at / 'retry').send('POST');

  /// The thread with all its events, as a document to keep.
  Future<Json> export() => (_at / 'export').get();

  Future<void> delete() => _at.delete();

  static Stream<ThreadEvent> _eventsOf(Feed feed) =>
      feed.events().map((frame) => ThreadEvent.fromJson({'type': frame.$1, ...frame.$2}));
}

extension type ThreadInfo(Json json) {
  String get id => json.field('id');
  String get title => json.field('title');
  String get agent => json.field('agent');
  String get project => json.field('project');
  String? get parent => json.field('parent');
  String get createdBy => json.field('created_by');
  DateTime get createdAt => json.time('created_at');
  DateTime get updatedAt => json.time('updated_at');
  int get lastEvent => json.field('last_event');
  int get queued => json.field('queued');

  /// The latest.
  Run? get run => json.field('run');
}

/// An agent's work on one message.
extension type Run(Json json) {
  int get id => json.field('id');

  /// `running`, `waiting`, `completed`, `failed`, `cancelled` or `interrupted`.
  String get status => json.field('status');
  int get steps => json.field('steps');
  int get inputTokens => json.field('input_tokens');
  int get outputTokens => json.field('output_tokens');
  num get cost => json.field('cost');
  RunFailure? get error => json.field('error');
}

extension type RunFailure(Json json) {
  String get code => json.field('code');
  String get message => json.field('message');
  bool get isRetryable => json.field('retryable');
}
