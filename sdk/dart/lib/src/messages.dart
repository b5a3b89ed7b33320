import 'dart:convert';

import 'json.dart';

/// What a message does during a run. With none, it answers the run's question if there is one,
/// and otherwise queues.
enum SendMode {
  /// It begins a run of its own, once this one has ended.
  queue,

  /// It reaches the model at its next step.
  steer,

  /// It ends the run, and begins another.
  interrupt,
}

/// A file that goes with a message.
extension type Attachment._(Json json) {
  /// With no [mimeType], that follows from the name.
  Attachment(String name, List<int> data, {String? mimeType})
    : json = {'name': name, 'mime_type': ?mimeType, 'data': base64Encode(data)};
}

/// It says that a message is stored.
extension type Receipt(Json json) {
  /// That of the message's event.
  int get id => json.field('id');

  /// The id of the event before it.
  int get after => json.field('after');

  /// `started`, `queued`, `steering` or `answered`.
  String get outcome => json.field('outcome');
}

extension type Message(Json json) {
  int get id => json.field('id');
  DateTime get at => json.time('at');

  /// `user`, `assistant` or `tool`.
  String get role => json.field('role');
  String? get by => json.field('by');
  List<Part> get parts => json.list('parts');
  int? get queuedAs => json.field('queued_as');

  /// What it says, without reasoning, calls or results.
  String get text => _joined({'text', 'refusal'});
  String get reasoning => _joined({'reasoning'});

  String _joined(Set<String> types) =>
      parts.where((part) => types.contains(part.type)).map((part) => part.text).join();
}

/// A piece of a message. Its [type] says which other fields it has.
extension type Part(Json json) {
  /// `text`, `reasoning`, `refusal`, `file`, `tool_call` or `tool_result`.
  String get type => json.field('type');
  String? get text => json.field('text');

  /// A file's or a tool's.
  String? get name => json.field('name');

  /// The digest of a file, or of the whole of a long result.
  String? get blob => json.field('blob');
  String? get mimeType => json.field('mime_type');
  int? get size => json.field('size');

  /// The same in a call and in its result.
  String? get callId => json.field(type == 'tool_call' ? 'id' : 'call_id');

  /// A call's, as JSON text.
  String? get arguments => json.field('arguments');

  /// A result's.
  String? get status => json.field('status');
}
