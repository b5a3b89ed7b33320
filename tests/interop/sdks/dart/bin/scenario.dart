/// Takes the steps of ../../README.md.
library;

import 'dart:convert';

import 'package:tenon/tenon.dart';

import 'variables_io.dart' if (dart.library.js_interop) 'variables_node.dart';

final url = variable('TENON_URL'), name = variable('TENON_WORKSPACE');

Future<void> main() async {
  final tenon = Tenon(url, token: variable('TENON_TOKEN'));
  final workspace = tenon.workspace(name);
  await identity(tenon);
  await tools(workspace.tools);
  await files(workspace.files);
  final first = await turn(workspace, 'chat', 'What time is it in Tokyo?');
  await turn(workspace, 'approval', 'What day is tomorrow?');
  await turn(workspace, 'resume', 'Count to six.');
  await turn(workspace, 'lost_send', 'Only once.');
  await troubledCalls(workspace);
  await turn(workspace, 'cancel', 'Go on for ever.');
  report('paging', {
    'titles': await workspace.threads(pageSize: 2).map((thread) => thread.title).toList(),
    'roles': await first.messages(pageSize: 2).map((message) => message.role).toList(),
  });
  tenon.close();
}

void report(String step, Json facts) => print(jsonEncode({'step': step, ...facts}));

Future<void> identity(Tenon tenon) async {
  final me = await tenon.me();
  report('me', {'role': me.roles[name], 'host_admin': me.isHostAdmin});

  var asked = 0;
  final refreshing = Tenon(
    url,
    tokenProvider: () => ++asked == 1 ? 'stale' : variable('TENON_TOKEN'),
  );
  report('refresh', {'role': (await refreshing.me()).roles[name], 'asked': asked});
  refreshing.close();
}

Future<void> tools(Tools tools) async {
  const noon = {'time': '2025-03-09T12:00:00Z', 'to': 'Asia/Tokyo'};
  report('tools', {
    'names': [
      for (final tool in await tools.list())
        if (tool.name.startsWith('time_')) tool.name,
    ],
    'time': ((await tools.call('time_convert', arguments: noon)).result as Json)['time'],
  });
  const failing = <(String, String, Json)>[
    ('not_found', 'time_nwo', {}),
    ('invalid', 'time_between', {}),
    ('tool_failed', 'files_read', {'path': 'absent.txt'}),
  ];
  for (final (step, tool, arguments) in failing) {
    try {
      await tools.call(tool, arguments: arguments);
    } on ApiException catch (error) {
      report(step, {'code': error.code.wireName, 'status': error.status, 'reason': error.reason});
    }
  }
}

Future<void> files(Files files) async {
  Future<List<String>> notes() async => [for (final entry in await files.list('notes')) entry.name];
  const path = 'notes/50% a+b #1? é&.txt';
  final written = await files.put(path, Body.text('héllo'));
  final (before, text) = (await notes(), utf8.decode(await files.get(path)));
  await files.delete(path);
  report('files', {'size': written.size, 'before': before, 'text': text, 'after': await notes()});
}

Future<Thread> turn(Workspace workspace, String step, String text) async {
  final thread = await workspace.agent('helper').start(title: step);
  final (stored, results) = (<String>[], <String>[]);
  var (streamed, reply, status) = ('', '', '');
  await for (final event in thread.chat(text)) {
    if (event.id != null) stored.add('${event.id} ${event.type}');
    switch (event) {
      case Delta(:final text):
        streamed += text;
        if (step == 'cancel') await thread.cancel();
      case Reset():
        streamed = '';
      case ApprovalRequested(:final approval):
        final admin = Tenon(url, token: variable('TENON_ADMIN_TOKEN'));
        await admin.workspace(name).approvals.approve(approval.id).whenComplete(admin.close);
      case MessageAdded(:final message):
        if (message.role == 'assistant') reply = message.text;
        for (final part in message.parts.where((part) => part.type == 'tool_result')) {
          results.add('${part.name} ${part.status}');
        }
      case RunEnded(:final run):
        status = run.status;
      default:
    }
  }
  report(step, {
    'events': stored,
    'streamed': streamed,
    'reply': reply,
    'results': results,
    'status': status,
  });
  return thread;
}

Future<void> troubledCalls(Workspace workspace) async {
  Future<void> write(String word) =>
      workspace.tools.call('files_write', arguments: {'path': '$word.txt', 'content': word});
  Future<String> read(String word) async => utf8.decode(await workspace.files.get('$word.txt'));
  try {
    await write('once');
  } on ConnectionException {
    report('broken_call', {'error': 'connection', 'text': await read('once')});
  }
  await write('later');
  report('throttled', {'text': await read('later')});
}
