import 'dart:io';

/// An Ed25519 key in a folder, for which the `openssl` program signs.
final class OpensslKey {
  OpensslKey(Directory parent) : _folder = parent.createTempSync() {
    _run('genpkey -algorithm ed25519 -out key');
  }

  final Directory _folder;

  /// The key follows a header of 12 bytes.
  List<int> get public => _run('pkey -in key -pubout -outform DER').sublist(12);

  List<int> sign(List<int> message) {
    File('${_folder.path}/message').writeAsBytesSync(message);
    return _run('pkeyutl -sign -rawin -inkey key -in message');
  }

  List<int> _run(String arguments) {
    final done = Process.runSync(
      'openssl',
      arguments.split(' '),
      workingDirectory: _folder.path,
      stdoutEncoding: null,
    );
    return done.exitCode == 0 ? done.stdout as List<int> : throw StateError('${done.stderr}');
  }
}
