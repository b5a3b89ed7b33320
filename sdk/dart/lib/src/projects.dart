import 'files.dart';
import 'json.dart';
import 'route.dart';

/// A folder of files, with its threads.
final class Project {
  Project(Route workspace, this.id)
    : _at = workspace / 'projects' / id,
      files = Files(workspace, project: id);

  /// Or its name, if the handle was made from that. The host takes either.
  final String id;
  final Files files;
  final Route _at;

  Future<ProjectInfo> get() => _at.get();

  Future<ProjectInfo> rename(String name) => _at.send('PATCH', {'name': name});

  /// With these and no others. `*` stands for all who have a role in the workspace.
  Future<ProjectInfo> share(List<String> people) => _at.send('PATCH', {'shared_with': people});

  /// With its files and threads.
  Future<void> delete() => _at.delete();
}

extension type ProjectInfo(Json json) {
  String get id => json.field('id');
  String get name => json.field('name');
  String get owner => json.field('owner');
  List<String> get sharedWith => json.list('shared_with');
}
