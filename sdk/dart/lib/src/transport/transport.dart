import '../body.dart';
import '../exceptions.dart';

/// Carries single requests. It follows no redirect, and repeats nothing.
abstract interface class Transport {
  /// Completes at the answer's head. It and the answer's body fail with a [ConnectionException].
  Future<Response> send(Request request);

  /// Ends the requests that are under way.
  void close();
}

/// One attempt.
final class Request {
  const Request(this.method, this.url, {required this.headers, required this.aborted, this.body});

  final String method;
  final Uri url;

  /// Their names are in lower case.
  final Map<String, String> headers;
  final Body? body;

  /// Completes if the answer is no longer wanted.
  final Future<void> aborted;
}

/// An answer whose body is yet to be read.
final class Response {
  const Response(this.status, this.headers, this.body);

  final int status;

  /// Their names are in lower case.
  final Map<String, String> headers;

  /// Listen to it once. To cancel the subscription ends the request.
  final Stream<List<int>> body;
}
