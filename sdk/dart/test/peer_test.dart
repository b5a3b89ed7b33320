import 'dart:async';
import 'dart:convert';
import 'dart:typed_data';

import 'package:tenon/peer.dart';
import 'package:tenon/src/json.dart';
import 'package:tenon/src/peer/frame.dart';

import 'check.dart';
import 'vectors.dart';

/// A channel whose other end is the test, as the host.
final class Pipe implements DataChannel {
  final _toPeer = StreamController<Uint8List>(), _sent = StreamController<Uint8List>();
  late final _frames = StreamIterator(_sent.stream.map(Frame.decode));
  bool isClosed = false;
  late final Json hello;

  @override
  Stream<Uint8List> get messages => _toPeer.stream;

  @override
  void send(Uint8List message) => _sent.add(message);

  @override
  Future<void> close() async => isClosed = true;

  void say(Frame frame) => _toPeer.add(frame.encode());

  void emit(String name, String data) =>
      say(Frame(Kind.event, line: name, body: utf8.encode(data)));

  /// Frames of the kind [after] are passed over.
  Future<Frame> expect(Kind kind, {Kind? after}) async {
    while (await _frames.moveNext() && _frames.current.kind == after) {}
    check(_frames.current.kind, kind);
    return _frames.current;
  }

  Future<Peer> connect({
    Credentials credentials = const TokenCredentials('t'),
    Pipe? lossy,
    int window = 512,
  }) async {
    final peer = Peer.connect(
      this,
      workspace: 'default',
      credentials: credentials,
      lossy: lossy,
      window: window,
    );
    emit('challenge', '{"nonce": "000102030405060708090a0b0c0d0e0f"}');
    hello = jsonDecode(utf8.decode((await expect(Kind.event)).body)) as Json;
    emit('welcome', '{"who": "me"}');
    return peer;
  }
}

Frame ok(int id) => Frame(Kind.reply, id: id, isLast: true, line: '200', body: utf8.encode('{}'));

Future<void> main() async {
  await test('a device has the texts of the vectors signed', () async {
    final (plain, rtc) = (
      vectors.field<Json>('signature'),
      vectors.field<Json>('webrtc_signature'),
    );
    // The application supplies the digests too, so here they are the vector's.
    final [..., offer, answer] = rtc.field<String>('text').split(' ');
    final digests = {rtc['offer']: offer, rtc['answer']: answer};
    final webRtc = Binding.webRtc(
      offer: utf8.encode(rtc.field('offer')),
      answer: utf8.encode(rtc.field('answer')),
      sha256: (body) => unhex(digests[utf8.decode(body)]),
    );
    for (final (binding, vector) in [(Binding.webSocket, plain), (webRtc, rtc)]) {
      List<int> sign(Uint8List text) {
        check(utf8.decode(text), vector['text']);
        return unhex(vector['signature']);
      }

      final host = Pipe();
      await host.connect(
        credentials: DeviceCredentials(
          publicKey: unhex(plain['key']),
          sign: sign,
          binding: binding,
        ),
      );
      check([host.hello['key'], host.hello['signature']], [plain['key'], vector['signature']]);
    }
  });

  await test('the arguments of a served tool have a limit', () async {
    final host = Pipe();
    final peer = await host.connect(window: 1 << 20);
    host.say(const Frame(Kind.call, id: 2, line: 'POST tools/a'));
    final piece = Uint8List(8192);
    var credit = 1 << 20;
    for (var sent = 0; sent < 64 << 20; sent += piece.length) {
      host.say(Frame(Kind.data, id: 2, body: piece));
      if ((credit -= piece.length) == 0) credit += (await host.expect(Kind.credit)).credit;
    }
    host.say(const Frame(Kind.data, id: 2, isLast: true, body: [0]));
    final reply = await host.expect(Kind.reply, after: Kind.credit);
    check([reply.line, utf8.decode(reply.body).contains('64 MiB')], ['500', true]);
    peer.close();
  });

  await test('a body waits for credit, and holds up no other call', () async {
    final host = Pipe();
    final peer = await host.connect();
    final put = peer.workspace.files.put('a b', Body.bytes(Uint8List(65536 + 5)));
    check((await host.expect(Kind.call)).line, 'PUT /v1/workspaces/default/files/a%20b');
    for (var got = 0; got != 65536;) {
      got += (await host.expect(Kind.data)).body.length;
    }
    final ping = peer.ping();
    host.say(ok((await host.expect(Kind.call)).id));
    await ping;
    host.say(const Frame(Kind.credit, id: 1, credit: 5));
    check((await host.expect(Kind.data)).body.length, 5);
    check((await host.expect(Kind.data)).isLast, true);
    host.say(ok(1));
    await put;
  });

  await test('a reply that is not read earns no credit', () async {
    final host = Pipe();
    final peer = await host.connect();
    final opened = peer.client.open('GET', '/a');
    host.say(
      Frame(Kind.reply, id: (await host.expect(Kind.call)).id, line: '200', body: Uint8List(512)),
    );
    final response = await opened;
    final ping = peer.ping();
    host.say(ok((await host.expect(Kind.call)).id));
    await ping;
    final reading = response.body.listen(null);
    check((await host.expect(Kind.credit)).credit, 512);
    await reading.cancel();
    check((await host.expect(Kind.cancel)).id, 1);
  });

  await test('a cancelled call tells the host, and its late reply is passed over', () async {
    final (host, cancel) = (Pipe(), Completer<void>());
    final peer = await host.connect();
    final failed = thrown<CancelledException>(() => peer.call('ping', cancel: cancel.future));
    await host.expect(Kind.call);
    cancel.complete();
    check((await host.expect(Kind.cancel)).id, 1);
    await failed;
    host
      ..say(ok(1))
      ..emit('later', '{}');
    check(await peer.events.first is OtherEvent, true);
  });

  await test('a host that breaks the protocol ends the connection', () async {
    for (final frame in [
      Frame(Kind.reply, id: 1, line: '200', body: Uint8List(513)),
      const Frame(Kind.data, id: 1),
      const Frame(Kind.call, id: 3, line: 'ping'),
    ]) {
      final host = Pipe();
      final peer = await host.connect();
      final failed = thrown<ClosedException>(peer.ping);
      await host.expect(Kind.call);
      host.say(frame);
      check([(await failed).cause is UnexpectedAnswerException, host.isClosed], [true, true]);
      check(Peer.shouldReconnect(await peer.done), false);
    }
  });

  await test('a goodbye ends a stream for good', () async {
    final host = Pipe();
    final peer = await host.connect();
    final failed = thrown<ClosedException>(peer.workspace.thread('t').events().toList);
    host
      ..say(Frame(Kind.reply, id: (await host.expect(Kind.call)).id, line: '200'))
      ..emit('goodbye', '{"error": {"code": "unavailable", "message": "stopping"}}');
    await failed;
    check(Peer.shouldReconnect(await peer.done), true);
  });

  await test('sound and notes take the lossy channel', () async {
    final (host, lossy) = (Pipe(), Pipe());
    final peer = await host.connect(lossy: lossy);
    peer.note('POST tools/log');
    check((await lossy.expect(Kind.note)).line, 'POST tools/log');
    lossy.say(const Frame(Kind.audio, id: 0xffffffff, body: [1]));
    final audio = await peer.events.first as Audio;
    host
      ..say(const Frame(Kind.other))
      ..emit('ping', '{}')
      ..emit('voice.hush', '{"sequence": 1}');
    final hush = await peer.events.first as Hush;
    check([hush.drops(audio), hush.drops(Audio(1, audio.sound))], [true, false]);
    host.emit('voice.failed', '{"error": {"code": "unavailable", "message": "no"}}');
    check((await peer.events.first as VoiceFailed).error.code, ErrorCode.unavailable);
    peer.close();
    check([await peer.done, lossy.isClosed], [null, true]);
  });
}
