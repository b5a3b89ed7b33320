import 'dart:async';
import 'dart:convert';

import '../json.dart';
import '../link.dart';
import '../tools.dart';
import 'call.dart';
import 'frame.dart';

const _largestArguments = 64 << 20;

/// One that the program serves.
final class PeerTool {
  const PeerTool({
    required this.name,
    required this.description,
    required this.run,
    this.inputSchema,
    this.isReadOnly = false,
    this.isIdempotent = false,
  });

  final String name, description;

  /// A JSON Schema, which the host checks the arguments against.
  final Json? inputSchema;
  final bool isReadOnly, isIdempotent;

  /// Gives JSON, or a [ToolReply]. The caller is told the text of what it throws.
  final FutureOr<Object?> Function(ToolCall call) run;

  Json toJson() => {
    'name': name,
    'description': description,
    'input_schema': ?inputSchema,
    'read_only': isReadOnly,
    'idempotent': isIdempotent,
  };
}

final class ToolCall {
  const ToolCall(this.arguments, this.over);

  final Json arguments;

  /// Completes when the call is over. While the tool still runs, that means it was cancelled.
  final Future<void> over;
}

/// A result with content beside it.
final class ToolReply {
  const ToolReply(this.result, this.content);

  final Object? result;
  final List<Content> content;
}

/// Answers one call of the host's. Whatever goes wrong fails only that call.
Future<void> serve(Call call, String method, List<PeerTool> tools) async {
  void reply(int status, Json json) =>
      call.begin(Kind.reply, '$status', const {}, outgoingBytes(utf8.encode(jsonEncode(json))));
  void fail(int status, String message) => reply(status, {
    'error': {'message': message},
  });

  try {
    final body = await readWhole(call.body, limit: _largestArguments);
    final tool = tools.where((tool) => method == 'POST tools/${tool.name}').firstOrNull;
    if (tool == null) return fail(404, 'this peer does not serve $method');
    final arguments = jsonDecode(utf8.decode(body)) as Json;
    reply(200, switch (await tool.run(ToolCall(arguments, call.over))) {
      ToolReply(:final result, :final content) => {'result': result, 'content': content},
      final result => {'result': result},
    });
  } on Object catch (error) {
    fail(500, '$error');
  }
}
