import 'dart:typed_data';

import 'body.dart';
import 'cancellation.dart';
import 'download.dart';
import 'feed.dart';
import 'json.dart';
import 'link.dart';
import 'route.dart';
import 'tools.dart';

/// A plugin that keeps state, and has methods and events.
final class Service {
  Service(Route workspace, this.name) : _at = workspace / 'services' / name;

  final String name;
  final Route _at;

  DeadLetters get deadLetters => DeadLetters(_at / 'dead-letters');

  /// Gives the method's result. In all else it is as [Tools.call].
  Future<Object?> call(String method, {Json arguments = const {}, Future<void>? cancel}) async =>
      (await callAt(_at / 'methods' / method, arguments, cancel)).result;

  /// All that follow the event with that id, or by default only new ones, with no end.
  ///
  /// After 0 come all that are kept. [topic] is a glob pattern.
  Stream<ServiceEvent> events({int? after, String? topic}) => cancellable((cancellation) {
    final feed = Feed(_at, cancellation, after: after, topic: topic);
    return feed.events().map((frame) => ServiceEvent(frame.$2));
  });

  /// Reads from the service's HTTP handler, from the byte [start] and before the byte [end].
  Future<Download> download(
    String path, {
    Map<String, Object?> query = const {},
    int start = 0,
    int? end,
  }) {
    final range = ByteRange(start, end);
    return _http(path).exchange(Ask('GET', query: query, headers: range.headers), range.of);
  }

  /// Writes to the service's HTTP handler, and gives its answer.
  Future<Uint8List> upload(String path, Body content, {Map<String, Object?> query = const {}}) =>
      _http(path).bytes(Ask('PUT', query: query, body: content, silence: longestCall));

  Route _http(String path) => (_at / 'http').descendant(path);
}

/// The events and timers that a service has failed at too often. They take an admin.
final class DeadLetters {
  const DeadLetters(this._at);

  final Route _at;

  /// Oldest first.
  Stream<DeadLetter> list() =>
      _at.pages({}, (page) => (page.list('letters'), {'after': ?page['next']}));

  /// Has it delivered afresh, and does not wait for that.
  Future<void> retry(String id) => (_at / id / 'retry').bytes(const Ask('POST'));

  Future<void> discard(String id) => (_at / id).delete();
}

extension type ServiceInfo(Json json) {
  String get name => json.field('name');
  String get version => json.field('version');
  String get description => json.field('description');
  List<ToolSpec> get methods => json.list('methods');

  /// That of its own site.
  String? get url => json.field('url');
}

extension type ServiceEvent(Json json) {
  int get id => json.field('id');
  String get topic => json.field('topic');
  DateTime get at => json.time('at');
  Object? get data => json['data'];
}

extension type DeadLetter(Json json) {
  String get id => json.field('id');

  /// `event` or `timer`.
  String get kind => json.field('kind');
  String get name => json.field('name');
  Object? get data => json['data'];
  DateTime get at => json.time('at');
  int get attempts => json.field('attempts');
  String? get error => json.field('error');
}
