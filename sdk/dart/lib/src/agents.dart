import 'body.dart';
import 'json.dart';
import 'link.dart';
import 'retries.dart';
import 'route.dart';
import 'threads.dart';

/// An agent, and its versions. A definition is JSON, such as `{'model': 'smart'}`.
final class Agent {
  Agent(this._workspace, this.name) : _at = _workspace / 'agents' / name;

  final String name;
  final Route _workspace, _at;

  /// Creates a thread. The same [key] gives the same one. [model] is for the builder.
  Future<Thread> start({String? title, String? project, String? model, String? key}) async {
    final body = Body.json({'agent': name, 'title': ?title, 'project': ?project, 'model': ?model});
    final ask = Ask('POST', body: body, key: key ?? newKey());
    return Thread(_workspace, (await (_workspace / 'threads').ask<ThreadInfo>(ask)).id);
  }

  Future<AgentInfo> get() => _at.get();

  /// Unlike [save], it fails if the name is taken.
  Future<AgentInfo> create(Json definition) =>
      (_workspace / 'agents').send('POST', {...definition, 'name': name});

  /// Adds a version, or creates the agent.
  Future<AgentInfo> save(Json definition, {bool activate = true}) =>
      _at.ask(Ask('PUT', query: {'activate': activate}, body: Body.json(definition)));

  /// Newest first.
  Stream<AgentVersion> versions() => (_at / 'versions').pages({}, (page) {
    final versions = page.list<AgentVersion>('versions');
    return (versions, {'before': ?versions.lastOrNull?.version});
  });

  /// By default the active version, with the one before it.
  Future<Comparison> compare({int? from, int? to}) =>
      (_at / 'compare').get({'from': from, 'to': to});

  Future<AgentInfo> activate(int version) => (_at / 'activate').send('POST', {'version': version});

  /// To the version that was active before.
  Future<AgentInfo> rollback() => (_at / 'rollback').send('POST');

  /// Its threads stay.
  Future<void> delete() => _at.delete();
}

/// An agent, at its active version.
extension type AgentInfo(Json json) {
  String get name => json.field('name');
  int get version => json.field('version');
  int get latest => json.field('latest');
  Json get definition => json.field('definition');
  List<String> get availableTools => json.list('available_tools');
  List<String> get warnings => json.list('warnings');
}

extension type AgentVersion(Json json) {
  int get version => json.field('version');
  Json get definition => json.field('definition');
  String get createdBy => json.field('created_by');
  DateTime get createdAt => json.time('created_at');
}

extension type Comparison(Json json) {
  int get from => json.field('from');
  int get to => json.field('to');
  List<FieldChange> get changes => json.list('changes');
}

extension type FieldChange(Json json) {
  String get field => json.field('field');
  Object? get before => json['before'];
  Object? get after => json['after'];
}
