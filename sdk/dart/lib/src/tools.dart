import 'dart:convert';
import 'dart:typed_data';

import 'body.dart';
import 'cancellation.dart';
import 'json.dart';
import 'link.dart';
import 'route.dart';

/// Beyond the ten minutes that the host waits for an agent that is called as a tool.
const longestCall = Duration(minutes: 11);

/// A workspace's tools.
final class Tools {
  const Tools(this._at);

  final Route _at;

  Future<List<ToolSpec>> list() => _at.list('tools');

  /// A call whose connection breaks is never repeated. When [cancel] completes, the host stops it.
  Future<CallResult> call(
    String name, {
    Json arguments = const {},
    bool logs = false,
    Future<void>? cancel,
  }) => callAt(_at / name, arguments, cancel, logs: logs);
}

Future<CallResult> callAt(Route at, Json arguments, Future<void>? cancel, {bool logs = false}) =>
    at.ask(
      Ask(
        'POST',
        query: {if (logs) 'logs': true},
        body: Body.json(arguments),
        silence: longestCall,
        cancellation: Cancellation(cancel),
      ),
    );

extension type ToolSpec(Json json) {
  String get name => json.field('name');
  String get description => json.field('description');
  Json get inputSchema => json.field('input_schema');
  Json? get outputSchema => json.field('output_schema');
  bool get isReadOnly => json.field('read_only');
  bool get isIdempotent => json.field('idempotent');
}

extension type CallResult(Json json) {
  Object? get result => json['result'];
  List<Content> get content => json.list('content');
  List<LogLine> get logs => json.list('logs');
}

/// Text, an image or a file that a tool gives beside its result.
extension type Content._(Json json) {
  Content.ofText(String text) : json = {'type': 'text', 'text': text};

  Content.ofMedia(List<int> data, String mimeType, {String? name})
    : json = {'type': 'media', 'data': base64Encode(data), 'mime_type': mimeType, 'name': ?name};

  String? get text => json.field('text');
  String? get name => json.field('name');
  String? get mimeType => json.field('mime_type');
  Uint8List? get data => json['data'] == null ? null : base64Decode(json.field('data'));
}

extension type LogLine(Json json) {
  String get level => json.field('level');
  String get message => json.field('message');
}
