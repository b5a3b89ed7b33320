import 'json.dart';
import 'link.dart';
import 'route.dart';
import 'tokens.dart';
import 'transport/io.dart' if (dart.library.js_interop) 'transport/fetch.dart';
import 'transport/transport.dart';
import 'workspace.dart';

/// A client of one host. Its handles send nothing until they are used.
final class Tenon extends Routes {
  /// [url] is like `http://127.0.0.1:7878`, and may end in a path.
  ///
  /// A request is repeated up to [retries] times where that is safe, and may make no progress for
  /// [silence]. A broken stream tries to reconnect for [patience].
  factory Tenon(
    String url, {
    String? token,
    TokenProvider? tokenProvider,
    int retries = 3,
    Duration patience = const Duration(minutes: 5),
    Duration silence = const Duration(minutes: 1),
    Transport? transport,
  }) {
    final (origin, tokens) = (_checked(url), Tokens(token, tokenProvider));
    final link = Link(
      origin,
      transport ?? platformTransport(),
      tokens,
      retries: retries,
      patience: patience,
      silence: silence,
    );
    return Tenon._(Route(link));
  }

  const Tenon._(this._root) : super(_root);

  final Route _root;

  Workspace workspace(String name) => Workspace(_root / 'v1' / 'workspaces' / name, name);

  /// Whose the token is.
  Future<Identity> me() => (_root / 'v1' / 'me').get();

  /// Ends its requests and its connections, which would keep the program alive.
  void close() => _root.link.close();

  static String _checked(String url) {
    if (Uri.tryParse(url) case Uri(
      scheme: 'http' || 'https',
      host: != '',
      userInfo: '',
      hasQuery: false,
      hasFragment: false,
    )) {
      return url.replaceFirst(RegExp(r'/+$'), '');
    }
    // It is not quoted, since it may hold a password.
    throw ArgumentError("the host's URL is like http://127.0.0.1:7878, with no user or query");
  }
}

extension type Identity(Json json) {
  String get who => json.field('who');
  bool get isHostAdmin => json.field('host_admin');

  /// `viewer`, `member` or `admin`, for each workspace.
  Map<String, String> get roles => json.field<Json>('roles').cast();
}
