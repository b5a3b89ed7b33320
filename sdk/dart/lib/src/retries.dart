import 'dart:math';

import 'exceptions.dart';

/// A refusal that asks for more is thrown: its caller may have better things to do than wait.
const longestRefusal = Duration(minutes: 1);

const _firstPauseMillis = 250;
const _longestPauseMillis = 5000;
const _months = 'JanFebMarAprMayJunJulAugSepOctNovDec';

final _random = Random.secure();

/// When a request may be sent again, and how soon.
extension Setback on TenonException {
  /// Whether the same request could succeed later.
  bool get isPassing =>
      this is ConnectionException || const {429, 502, 503, 504}.contains(_refusal.status);

  /// Not so a 503, which a tool also gets when the host runs out of memory in mid-call.
  bool get hadNoEffect => switch (this) {
    ConnectionException(:final wasSent) => !wasSent,
    _ => _refusal.status == 429 && _refusal.wait != null,
  };

  bool get refusesToken => _refusal.status == 401;

  /// Spread out, so that the clients of a host that has restarted do not all return at once.
  Duration pauseAfter(int failures) {
    final half = min(_firstPauseMillis << min(failures, 16), _longestPauseMillis) ~/ 2;
    final asked = _refusal.wait?.inMilliseconds ?? 0;
    return Duration(milliseconds: max(asked, half + _random.nextInt(half)));
  }

  ({int? status, Duration? wait}) get _refusal => switch (this) {
    ApiException(:final status, :final retryAfter) ||
    UnexpectedAnswerException(
      :final status,
      :final retryAfter,
    ) => (status: status, wait: retryAfter),
    _ => (status: null, wait: null),
  };
}

/// What a `Retry-After` asks for, by a number or by a date.
Duration? parseRetryAfter(String header) {
  if (RegExp(r'^\d{1,9}$').hasMatch(header)) return Duration(seconds: int.parse(header));
  if (header.split(' ') case [_, final day, final name, final year, final time, 'GMT']) {
    final month = '${(_months.indexOf(name) + 3) ~/ 3}'.padLeft(2, '0');
    final wait = DateTime.tryParse('$year-$month-${day}T${time}Z')?.difference(DateTime.now());
    return wait != null && wait.isNegative ? Duration.zero : wait;
  }
  return null;
}

/// A new `Idempotency-Key`.
String newKey() =>
    [for (var i = 0; i < 16; i++) _random.nextInt(256).toRadixString(16).padLeft(2, '0')].join();
