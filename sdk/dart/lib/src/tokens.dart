import 'dart:async';

/// Gives a token. It is called at the first request, and again after a 401.
typedef TokenProvider = FutureOr<String> Function();

/// The token that requests carry.
final class Tokens {
  Tokens(String? token, this._provider) : _token = token == null ? null : _checked(token) {
    if (token != null && _provider != null) {
      throw ArgumentError('give token or tokenProvider, and not both');
    }
  }

  final TokenProvider? _provider;
  String? _token;
  Future<String>? _asking;

  bool get canRenew => _provider != null;

  /// Requests that were refused together share one new token.
  Future<String?> current({String? refused}) async {
    if (_provider == null || (_token != null && _token != refused)) return _token;
    return _asking ??= Future.sync(
      _provider,
    ).then((token) => _token = _checked(token)).whenComplete(() => _asking = null);
  }

  /// The error leaves the token out, which that of a bad header would not.
  static String _checked(String token) => RegExp(r'^[ -~]+$').hasMatch(token.trim())
      ? token.trim()
      : throw ArgumentError('a token is one line of ASCII text');
}
