import 'json.dart';
import 'tools.dart';

/// All that a request can throw, but for an [ArgumentError] and what your own callbacks throw.
sealed class TenonException implements Exception {
  const TenonException();
}

/// The kinds of the host's errors.
enum ErrorCode {
  invalidArguments('invalid_arguments'),
  invalidComponent('invalid_component'),
  unauthorized('unauthorized'),
  forbidden('forbidden'),
  approvalRequired('approval_required'),
  notFound('not_found'),
  methodNotAllowed('method_not_allowed'),
  conflict('conflict'),
  tooLarge('too_large'),
  rangeNotSatisfiable('range_not_satisfiable'),
  toolFailed('tool_failed'),
  tooManyCalls('too_many_calls'),
  unavailable('unavailable'),
  internal('internal'),

  /// One that a later host has added.
  unknown('');

  const ErrorCode(this.wireName);

  final String wireName;
}

/// The host's own error. Go by [code] and [reason], since the wording may change.
final class ApiException extends TenonException {
  const ApiException(this.json, {this.status, this.retryAfter, this.logs = const []});

  /// The answer's `error`.
  final Json json;

  /// Null for an error that ended a stream or a peer's connection.
  final int? status;
  final Duration? retryAfter;

  /// What the tool printed, where the call asked for that.
  final List<LogLine> logs;

  ErrorCode get code => ErrorCode.values.firstWhere(
    (code) => code.wireName == json['code'],
    orElse: () => ErrorCode.unknown,
  );
  String get message => json.field('message');

  /// The next step.
  String? get hint => json.field('hint');

  /// How a tool failed.
  String? get reason => json.field('reason');

  /// The id of the request that waits, with [ErrorCode.approvalRequired].
  String? get approval => json.field('approval');

  /// The `err` of a function that returns a WIT `result`.
  Object? get value => json['value'];

  @override
  String toString() => hint == null ? message : '$message\nhint: $hint';
}

/// No answer came, or only part of one.
final class ConnectionException extends TenonException {
  const ConnectionException(this.cause, {this.wasSent = true});

  final Object cause;

  /// Whether the request may have had its effect.
  final bool wasSent;

  @override
  String toString() => 'the connection to the host failed: $cause';
}

/// The client or the peer's connection has ended for good, so nothing is tried again.
final class ClosedException extends TenonException {
  const ClosedException([this.cause]);

  /// Null if the program closed it.
  final TenonException? cause;

  @override
  String toString() => 'the connection has ended${cause == null ? '' : ': $cause'}';
}

/// The `cancel` of a call has completed.
final class CancelledException extends TenonException {
  const CancelledException();

  @override
  String toString() => 'the call was cancelled';
}

/// An answer is not in the host's format, as when it is a proxy's.
final class UnexpectedAnswerException extends TenonException {
  const UnexpectedAnswerException(this.body, {this.status, this.retryAfter});

  final String body;
  final int? status;
  final Duration? retryAfter;

  @override
  String toString() =>
      "an answer is not in the host's format${status == null ? '' : ' (status $status)'}: "
      '${body.length > 200 ? body.substring(0, 200) : body}';
}

/// A path names a folder in place of a file, or the reverse.
final class FileKindException extends TenonException {
  const FileKindException(this.path, {required this.isFolder});

  final String path;
  final bool isFolder;

  @override
  String toString() => '"$path" is a ${isFolder ? 'folder' : 'file'}';
}

TenonException exceptionIn(List<int> body, {int? status, Duration? retryAfter}) {
  final text = lenientText(body);
  if (tryDecode(text) case {'error': {'code': String(), 'message': String()}} && final Json json) {
    return ApiException(
      json.field('error'),
      status: status,
      retryAfter: retryAfter,
      logs: json.list('logs'),
    );
  }
  return UnexpectedAnswerException(text, status: status, retryAfter: retryAfter);
}
