import 'dart:typed_data';

import 'body.dart';
import 'download.dart';
import 'exceptions.dart';
import 'json.dart';
import 'link.dart';
import 'route.dart';
import 'transport/transport.dart';

/// The folder of a workspace, or of a project.
final class Files {
  Files(Route workspace, {String? project})
    : _at = workspace / 'files',
      _whose = {'project': project};

  final Route _at;
  final Map<String, Object?> _whose;

  Future<List<FileEntry>> list([String folder = '']) {
    final at = folder.replaceAll('/', '').isEmpty ? _at : _at.descendant(folder);
    return at.exchange(Ask('GET', query: _whose), (response) async {
      return (await objectOf(_expect(response, folder, isFolder: true))).list('entries');
    });
  }

  Future<Uint8List> get(String path) => _at
      .descendant(path)
      .exchange(Ask('GET', query: _whose), (response) => readWhole(_expect(response, path).body));

  /// The file as it arrives, from the byte [start] and before the byte [end].
  ///
  /// It does not resume by itself: after a [ConnectionException], open the rest.
  Future<Download> open(String path, {int start = 0, int? end}) {
    final range = ByteRange(start, end);
    final ask = Ask('GET', query: _whose, headers: range.headers);
    return _at.descendant(path).exchange(ask, (response) => range.of(_expect(response, path)));
  }

  /// Creates or replaces it, and makes its folders.
  Future<FileEntry> put(String path, Body content) =>
      _at.descendant(path).ask(Ask('PUT', query: _whose, body: content));

  Future<void> delete(String path, {bool recursive = false}) =>
      _at.descendant(path).delete({..._whose, if (recursive) 'recursive': true});

  /// One route gives both files and listings, and a file may hold JSON too.
  static Response _expect(Response response, String path, {bool isFolder = false}) {
    if (response.headers.containsKey('accept-ranges') != isFolder) return response;
    response.body.listen(null).cancel().ignore();
    throw FileKindException(path, isFolder: !isFolder);
  }
}

extension type FileEntry(Json json) {
  String get name => json.field('name');

  /// `file`, `folder` or `other`.
  String get kind => json.field('kind');
  int get size => json.field('size');
  DateTime? get modifiedAt => json.optionalTime('modified_at');
}
