import 'dart:async';
import 'dart:typed_data';

import 'body.dart';
import 'cancellation.dart';
import 'exceptions.dart';
import 'retries.dart';
import 'tokens.dart';
import 'transport/transport.dart';
import 'watch.dart';

/// An answer that is read whole can be as large as a thread's log.
const _largestAnswer = 512 << 20;
const _largestFailure = 1 << 20;

/// A request, for as many attempts as it takes.
final class Ask {
  const Ask(
    this.method, {
    this.query = const {},
    this.headers = const {},
    this.body,
    this.key,
    this.silence,
    this.cancellation,
  });

  final String method;

  /// Null values are left out.
  final Map<String, Object?> query;
  final Map<String, String> headers;
  final Body? body;

  /// Only for a route that honours an `Idempotency-Key`, since it makes the request repeatable.
  final String? key;
  final Duration? silence;
  final Cancellation? cancellation;

  bool get isRepeatable => method == 'GET' || method == 'HEAD' || key != null;
}

/// The way to one host: each request gets its token, and is repeated where that is safe.
final class Link {
  Link(
    this._url,
    this._transport,
    this._tokens, {
    required this.retries,
    required this.patience,
    required this.silence,
  });

  final String _url;
  final Transport _transport;
  final Tokens _tokens;
  final int retries;
  final Duration patience, silence;
  final life = Cancellation();

  /// Hands a successful answer to [take], whose failure counts as the attempt's.
  Future<T> insist<T>(String path, Ask ask, FutureOr<T> Function(Response) take) async {
    var token = await _tokens.current();
    var mayRenew = _tokens.canRenew;
    for (var failures = 0; ;) {
      try {
        return await take(await _attempt(path, ask, token));
      } on TenonException catch (error) {
        if (error.refusesToken && mayRenew) {
          mayRenew = false;
          token = await _tokens.current(refused: token);
          continue;
        }
        final isSafe = error.hadNoEffect || (ask.isRepeatable && error.isPassing);
        final pause = error.pauseAfter(failures);
        if (!isSafe || failures++ >= retries || pause > longestRefusal) rethrow;
        await sleep(pause, [life, ?ask.cancellation]);
      }
    }
  }

  Future<Response> _attempt(String path, Ask ask, String? token) async {
    final headers = {
      'content-type': ?ask.body?.type,
      for (final MapEntry(:key, :value) in ask.headers.entries) key.toLowerCase(): value,
      'idempotency-key': ?ask.key,
      if (token != null) 'authorization': 'Bearer $token',
    };
    final url = _urlOf(path, ask.query);
    final watch = Watch(ask.silence ?? silence, [life, ?ask.cancellation]);
    final response = await watch.send(_transport, ask.method, url, headers, ask.body);
    if (response.status ~/ 100 == 2) return response;
    throw exceptionIn(
      await readWhole(response.body, limit: _largestFailure),
      status: response.status,
      retryAfter: parseRetryAfter(response.headers['retry-after'] ?? ''),
    );
  }

  Uri _urlOf(String path, Map<String, Object?> query) {
    final url = Uri.parse('$_url$path');
    final given = {
      for (final MapEntry(:key, :value) in query.entries)
        if (value != null) key: '$value',
    };
    return given.isEmpty
        ? url
        : url.replace(queryParameters: {...url.queryParametersAll, ...given});
  }

  void close() {
    life.cancel(const ClosedException());
    _transport.close();
  }
}

Future<Uint8List> readWhole(Stream<List<int>> body, {int limit = _largestAnswer}) async {
  final whole = BytesBuilder(copy: false);
  await for (final piece in body) {
    if (whole.length + piece.length > limit) {
      throw UnexpectedAnswerException('a body is over the limit of ${limit >> 20} MiB');
    }
    whole.add(piece);
  }
  return whole.takeBytes();
}
