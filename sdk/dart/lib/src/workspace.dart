import 'agents.dart';
import 'approvals.dart';
import 'files.dart';
import 'json.dart';
import 'projects.dart';
import 'route.dart';
import 'services.dart';
import 'threads.dart';
import 'tools.dart';

/// A workspace, and the way to all that it holds.
final class Workspace extends Routes {
  const Workspace(this._route, this.name) : super(_route);

  final String name;
  final Route _route;

  Tools get tools => Tools(_route / 'tools');
  Files get files => Files(_route);
  Approvals get approvals => Approvals(_route / 'approvals');

  Agent agent(String name) => Agent(_route, name);

  Thread thread(String id) => Thread(_route, id);

  Project project(String nameOrId) => Project(_route, nameOrId);

  /// By the name that it is enabled as.
  Service service(String name) => Service(_route, name);

  Future<List<AgentInfo>> agents() => (_route / 'agents').list('agents');

  /// Yours, and those that are shared with you.
  Future<List<ProjectInfo>> projects() => (_route / 'projects').list('projects');

  Future<List<ServiceInfo>> services() => (_route / 'services').list('services');

  Future<Project> createProject(String name) async =>
      project((await (_route / 'projects').send<ProjectInfo>('POST', {'name': name})).id);

  /// Those that you have created, or all of a project. Newest first.
  Stream<ThreadInfo> threads({String? project, int? pageSize}) {
    final query = {'project': project, 'limit': pageSize};
    return (_route / 'threads').pages(query, (page) {
      return (page.list('threads'), {'before': ?page['next']});
    });
  }

  /// The records of calls: all for an admin, and for others their own. Newest first.
  ///
  /// [tool] is a glob pattern. The [outcome] `failed` stands for all but `ok`.
  Stream<CallRecord> calls({
    String? tool,
    String? who,
    String? outcome,
    String? host,
    bool? denied,
    DateTime? since,
    DateTime? until,
    int? pageSize,
  }) {
    final query = {
      'name': tool,
      'who': who,
      'outcome': outcome,
      'host': host,
      'denied': denied,
      'since': since?.toUtc().toIso8601String(),
      'until': until?.toUtc().toIso8601String(),
      'limit': pageSize,
    };
    return (_route / 'calls').pages(query, (page) {
      return (page.list<CallRecord>('entries').reversed, {'before': ?page['older']});
    });
  }

  /// Mints a token for one of an application's own users. It takes an admin.
  ///
  /// [tools] are glob patterns, with `agent:NAME` for each agent that they may talk to.
  Future<ExpiringToken> endUserToken(
    String subject, {
    required List<String> tools,
    Duration? expiresIn,
  }) {
    final wanted = {'subject': subject, 'tools': tools, 'expires_in': ?expiresIn?.inSeconds};
    return (_route / 'end-user-tokens').send('POST', wanted);
  }
}

extension type CallRecord(Json json) {
  int get id => json.field('id');
  DateTime get at => json.time('at');
  String get who => json.field('who');
  String get tool => json.field('tool');
  String get outcome => json.field('outcome');
  String? get error => json.field('error');
  Duration get duration => Duration(microseconds: json.field('duration_us'));
  List<LogLine> get logs => json.list('logs');
}

extension type ExpiringToken(Json json) {
  String get token => json.field('token');
  DateTime get expiresAt => json.time('expires_at');
}
