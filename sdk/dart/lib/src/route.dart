import 'dart:async';
import 'dart:typed_data';

import 'body.dart';
import 'cancellation.dart';
import 'exceptions.dart';
import 'json.dart';
import 'link.dart';
import 'transport/transport.dart';

/// A path on a host.
final class Route {
  const Route(this.link, [this.path = '']);

  final Link link;
  final String path;

  Route operator /(String name) {
    // A URL's dots are resolved before it is sent, which would lead to another route.
    if (name case '' || '.' || '..') {
      throw ArgumentError('"$name" cannot be a name, or a part of a path');
    }
    return Route(link, '$path/${Uri.encodeComponent(name)}');
  }

  Route descendant(String path) =>
      path.replaceAll(RegExp(r'^/+|/+$'), '').split('/').fold(this, (at, name) => at / name);

  Future<T> exchange<T>(Ask ask, FutureOr<T> Function(Response) take) =>
      link.insist(path, ask, take);

  Future<Uint8List> bytes(Ask ask) => exchange(ask, (response) => readWhole(response.body));

  /// [T] is a view of a JSON object.
  Future<T> ask<T>(Ask ask) async => await exchange(ask, objectOf) as T;

  Future<T> get<T>([Map<String, Object?> query = const {}]) => ask(Ask('GET', query: query));

  Future<T> send<T>(String method, [Json? json]) =>
      ask(Ask(method, body: json == null ? null : Body.json(json)));

  Future<List<T>> list<T>(String field) async => (await get<Json>()).list(field);

  Future<void> delete([Map<String, Object?> query = const {}]) =>
      bytes(Ask('DELETE', query: query));

  /// Fetches pages as they are needed. [read] gives a page's items, and the query of the next.
  Stream<T> pages<T>(
    Map<String, Object?> query,
    (Iterable<T>, Map<String, Object?>) Function(Json page) read,
  ) async* {
    var cursor = const <String, Object?>{};
    do {
      final (items, next) = read(await get({...query, ...cursor}));
      for (final item in items) {
        yield item;
      }
      cursor = next;
    } while (cursor.isNotEmpty);
  }
}

Future<Json> objectOf(Response response) async {
  final text = lenientText(await readWhole(response.body));
  if (tryDecode(text) case final Json json) return json;
  throw UnexpectedAnswerException(text, status: response.status);
}

/// The way to routes that have no method of their own.
abstract base class Routes {
  const Routes(this._at);

  final Route _at;

  /// Any route beneath this handle. Gives its JSON, null for no body, and otherwise bytes.
  ///
  /// [path] is sent as it is, so encode the names in it. [key] is an `Idempotency-Key`, and makes
  /// the request repeatable.
  Future<Object?> request(
    String method,
    String path, {
    Map<String, Object?> query = const {},
    Map<String, String> headers = const {},
    Body? body,
    String? key,
    Future<void>? cancel,
  }) async {
    final ask = _ask(method, query, headers, body, key, cancel);
    return _beneath(path).exchange(ask, (response) async {
      final bytes = await readWhole(response.body);
      if (bytes.isEmpty) return null;
      // On a peer's connection, JSON needs no type.
      final type = response.headers['content-type'] ?? 'application/json';
      return type.startsWith('application/json') ? tryDecode(lenientText(bytes)) ?? bytes : bytes;
    });
  }

  /// As [request], and gives a successful answer whose body is yet to be read.
  Future<Response> open(
    String method,
    String path, {
    Map<String, Object?> query = const {},
    Map<String, String> headers = const {},
    Body? body,
    Future<void>? cancel,
  }) async => _beneath(path).exchange(_ask(method, query, headers, body, null, cancel), (it) => it);

  Route _beneath(String path) => path.startsWith('/')
      ? Route(_at.link, '${_at.path}$path')
      : throw ArgumentError('a path begins with a slash, and "$path" does not');

  static Ask _ask(
    String method,
    Map<String, Object?> query,
    Map<String, String> headers,
    Body? body,
    String? key,
    Future<void>? cancel,
  ) => Ask(
    method.toUpperCase(),
    query: query,
    headers: headers,
    body: body,
    key: key,
    cancellation: Cancellation(cancel),
  );
}
