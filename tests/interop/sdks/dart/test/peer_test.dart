import 'dart:async';
import 'dart:io';

import 'package:tenon/peer.dart';

import 'openssl_key.dart';
import 'stage.dart';

final keys = Directory.systemTemp.createTempSync('tenon-keys');

Future<void> main() async {
  final key = OpensslKey(keys);
  final device = await connect(
    DeviceCredentials(publicKey: key.public, sign: key.sign, registration: registration),
  );
  final page = await connect(TokenCredentials(adminToken), frame: 512, window: 512);
  try {
    await test('a device pairs, and is known until it is blocked', () => pairing(page.workspace));
    await test(
      'more calls than may be open wait their turn',
      () => [for (var i = 0; i < 1000; i++) device.ping()].wait,
    );
    await test(
      'small frames carry a file, and downloads that are left free their places',
      () => smallFrames(page.workspace.files),
    );
    await test('an agent calls the tool of a device', () => deviceTool(device));
    await test('a tool takes large bodies, fails and is cancelled', () => pageTools(page));
    await test('a device speaks, and is answered', () => voice(device));
  } finally {
    device.close();
    page.close();
    keys.deleteSync(recursive: true);
  }
}

Future<void> pairing(Workspace admin) async {
  final key = OpensslKey(keys);
  final known = DeviceCredentials(publicKey: key.public, sign: key.sign);
  check((await thrown<ApiException>(() => connect(known))).code, ErrorCode.unauthorized);

  final first = await connect(
    DeviceCredentials(
      publicKey: key.public,
      sign: key.sign,
      name: 'lamp',
      onPairing: (code, _) =>
          admin.request('POST', '/pairings/$code', body: Body.json({'agent': 'helper'})),
    ),
  );
  check([first.welcome.name, first.welcome.agent], ['lamp', 'helper']);
  first.close();

  final again = await connect(known);
  check((await again.client.me()).who, first.welcome.who);
  check(
    (await thrown<ApiException>(() => again.call('POST registrations'))).code,
    ErrorCode.forbidden,
  );
  await admin.request('PATCH', '/devices/lamp', body: Body.json({'blocked': true}));
  final ending = await again.done;
  check(['$ending'.contains('blocked'), Peer.shouldReconnect(ending)], [true, false]);
  await thrown<ClosedException>(again.ping);
}

Future<void> smallFrames(Files files) async {
  final content = noise(300000);
  await files.put('small', Body.bytes(content));
  for (var i = 0; i < 70; i++) {
    await (await files.open('small')).bytes.first;
  }
  check(areSame(await files.get('small'), content), true);
  await files.delete('small');
}

Future<void> deviceTool(Peer device) async {
  final calls = <Json>[];
  await device.declare([
    PeerTool(
      name: 'set_volume',
      description: "Sets the speaker's volume.",
      inputSchema: {'type': 'object'},
      run: (call) {
        calls.add(call.arguments);
        return 'quieter';
      },
    ),
  ]);
  final thread = await device.workspace.agent('helper').start();
  await thread.chat('Turn the volume down.').drain<void>();
  check((await thread.messages().elementAt(1)).parts.single.text, 'quieter');
  check(calls.single, {'percent': 30});
}

Future<void> pageTools(Peer page) async {
  final (noted, started, stopped) = (Completer<Json>(), Completer<void>(), Completer<void>());
  PeerTool tool(String name, FutureOr<Object?> Function(ToolCall) run) =>
      PeerTool(name: name, description: 'For a test.', run: run);
  await page.declare([
    tool('echo', (call) => ToolReply(call.arguments, [Content.ofText('beside')])),
    tool('fail', (_) => throw StateError('stuck')),
    tool('note', (call) {
      noted.complete(call.arguments);
      return null;
    }),
    tool('wait', (call) async {
      started.complete();
      await call.over;
      stopped.complete();
      return null;
    }),
  ]);
  final (tools, long) = (page.workspace.tools, {'a': 'é' * 150000});
  final echoed = await tools.call('page_echo', arguments: long);
  check([(echoed.result as Json)['a'] == long['a'], echoed.content.single.text], [true, 'beside']);

  final failure = await thrown<ApiException>(() => tools.call('page_fail'));
  check([failure.code, failure.message.contains('stuck')], [ErrorCode.toolFailed, true]);

  page.note('POST tools/page_note', {'volts': 3.7});
  check(await noted.future, {'volts': 3.7});

  await thrown<CancelledException>(() => tools.call('page_wait', cancel: started.future));
  await stopped.future;
  await page.ping();
}

Future<void> voice(Peer device) async {
  final voice = await device.startVoice(codec: VoiceCodec.pcm, rate: 24000);
  voice.press();
  for (var i = 0; i < 25; i++) {
    voice.send(noise(960));
  }
  voice.release();
  final captions = <String>[];
  var heard = 0;
  await for (final event in device.events) {
    if (event case VoiceState(state: 'idle') when captions.isNotEmpty) break;
    if (event case VoiceFailed(:final error)) throw error;
    if (event case Caption(:final role, :final text)) captions.add('$role: $text');
    if (event case Audio(:final sound)) heard += sound.length;
  }
  check(captions, ['user: Only once.', 'assistant: You said: Only once.']);
  check(heard, 9600);
  voice.interrupt();
  await voice.stop();
  check(await voice.thread.messages().length, 2);
}
