import 'dart:convert';
import 'dart:typed_data';

import 'package:tenon/peer.dart';

import 'stage.dart';

Future<List<int>> read(Future<Download> download) async =>
    (await download).bytes.expand((piece) => piece).toList();

/// It is bounded by the test's own time limit.
Future<List<T>> waitFor<T>(int count, Stream<T> Function() list) async {
  while (true) {
    final items = await list().toList();
    if (items.length == count) return items;
    await Future<void>.delayed(const Duration(milliseconds: 50));
  }
}

Future<void> main() async {
  final (tenon, peer) = (
    Tenon(url, token: adminToken),
    await connect(TokenCredentials(adminToken)),
  );
  for (final (way, workspace) in [
    ('http', tenon.workspace(workspaceName)),
    ('peer', peer.workspace),
  ]) {
    await test('$way: a large file goes both ways', () => files(workspace.files));
    await test('$way: an agent has versions', () => agents(workspace));
    await test('$way: a project holds files and threads', () => projects(workspace));
    await test("$way: an end user's call waits for approval", () => endUsers(workspace, way));
    await test(
      '$way: a service has methods, events and dead letters',
      () => services(workspace, way),
    );
    await test('$way: a service takes uploads and gives downloads', () => transfers(workspace));
  }
  await test('a large upload outlives its token', () async {
    final tokens = ['stale', adminToken];
    final late = Tenon(url, tokenProvider: () => tokens.removeAt(0));
    final put = late.workspace(workspaceName).files.put('late', Body.bytes(Uint8List(20 << 20)));
    check((await put.whenComplete(late.close)).size, 20 << 20);
  });
  tenon.close();
  peer.close();
}

Future<void> files(Files files) async {
  const size = 5 << 20;
  final content = noise(size);
  check((await files.put('big/a b', Body.bytes(content))).size, size);
  check(areSame(await files.get('big/a b'), content), true);
  final part = files.open('big/a b', start: 70000, end: 70009);
  check([(await part).size, await read(part)], [size, content.sublist(70000, 70009)]);
  check(await read(files.open('big/a b', start: size - 3)), content.sublist(size - 3));

  final ofUnknownSize = Body.stream(() => Stream.value(content.sublist(0, 200000)));
  check((await files.put('big/piped', ofUnknownSize)).size, 200000);
  check((await files.put('big/empty', Body.text(''))).size, 0);
  final unreadable = Body.stream(() => Stream.error(const FormatException('unreadable')));
  await thrown<FormatException>(() => files.put('unreadable', unreadable));

  final beyond = await thrown<ApiException>(() => files.open('big/a b', start: size + 1));
  check(beyond.code, ErrorCode.rangeNotSatisfiable);
  check((await thrown<FileKindException>(() => files.get('big'))).isFolder, true);
  check((await thrown<FileKindException>(() => files.list('big/a b'))).isFolder, false);
  await files.delete('big', recursive: true);
  check((await files.list()).any((entry) => entry.name == 'big'), false);
}

Future<void> agents(Workspace workspace) async {
  final agent = workspace.agent('second');
  final brief = {
    ...(await agent.create({'model': 'scripted'})).definition,
    'instructions': 'Be brief.',
  };
  check((await agent.save(brief, activate: false)).version, 1);
  check((await agent.activate(2)).definition['instructions'], 'Be brief.');
  check((await agent.compare()).changes.single.field, 'instructions');
  check((await agent.rollback()).version, 1);
  check(await agent.versions().map((it) => it.version).toList(), [2, 1]);
  check((await workspace.agents()).length, 2);
  await agent.delete();
  check((await thrown<ApiException>(agent.get)).code, ErrorCode.notFound);
}

Future<void> projects(Workspace workspace) async {
  final project = await workspace.createProject('kitchen');
  check((await project.share(['*'])).sharedWith, ['*']);
  check((await project.rename('shed')).name, 'shed');
  await project.files.put('wood.txt', Body.text('Oak'));
  check((await workspace.project('shed').files.list()).single.name, 'wood.txt');

  final thread = await workspace.agent('helper').start(project: project.id);
  final events = await thread
      .chat('Hi', attachments: [Attachment('a.txt', utf8.encode('Ash'))])
      .toList();
  check((events.last as RunEnded).run.status, 'completed');
  final attached = (events.first as MessageAdded).message.parts.last;
  check(utf8.decode(await thread.blob(attached.blob!)), 'Ash');
  check((await thread.events(after: 1).first).json, events[1].json);
  check((await thread.rename('Wood')).title, 'Wood');
  check((await workspace.threads(project: 'shed').single).title, 'Wood');
  check((await thread.export()).keys.contains('events'), true);
  await thread.delete();
  await project.delete();
  check((await workspace.projects()).length, 1);
}

Future<void> endUsers(Workspace workspace, String subject) async {
  final minted = await workspace.endUserToken(
    subject,
    tools: ['time_*'],
    expiresIn: const Duration(hours: 1),
  );
  final theirs = Tenon(url, token: minted.token);
  final tools = theirs.workspace(workspaceName).tools;
  final refused = await thrown<ApiException>(
    () => tools.call('time_add', arguments: {'duration': '1 day'}),
  );
  check(refused.code, ErrorCode.approvalRequired);
  check((await workspace.approvals.list()).last.id, refused.approval);
  check((await workspace.approvals.get(refused.approval!)).tool, 'time_add');
  check((await workspace.approvals.deny(refused.approval!)).status, 'denied');

  await [for (var i = 0; i < 3; i++) tools.call('time_now')].wait;
  theirs.close();
  await waitFor(
    3,
    () => workspace.calls(
      tool: 'time_now',
      who: 'end-user:$subject',
      since: DateTime(2000),
      pageSize: 2,
    ),
  );
}

Future<void> services(Workspace workspace, String way) async {
  final (ledger, topic) = (workspace.service('ledger'), 'ping.$way');
  check((await workspace.services()).single.name, 'ledger');
  const data = {'needs': 'key'};
  final publish = {
    'publish': [topic, data, 'members'],
  };
  await ledger.call(
    'write',
    arguments: {
      'steps': [publish],
    },
  );
  check((await ledger.events(after: 0, topic: topic).first).data, data);
  for (final settle in [ledger.deadLetters.retry, ledger.deadLetters.discard]) {
    final [letter] = await waitFor(1, ledger.deadLetters.list);
    check(letter.name, topic);
    await settle(letter.id);
  }
}

Future<void> transfers(Workspace workspace) async {
  final (ledger, content) = (workspace.service('ledger'), noise(300000));
  check((await ledger.upload('image', Body.bytes(content))).length, 64);
  check(areSame(await read(ledger.download('image')), content), true);
  // The ledger passes over a range, so the client cuts it out.
  check(
    await read(ledger.download('image', start: 99999, end: 100003)),
    content.sublist(99999, 100003),
  );
  final beyond = await thrown<ApiException>(() => read(ledger.download('image', start: 300001)));
  check(beyond.code, ErrorCode.rangeNotSatisfiable);
}
