import 'dart:async';
import 'dart:convert';
import 'dart:typed_data';

import 'package:tenon/tenon.dart';

import 'check.dart';

/// It is told each request's number, from 0.
final class Scripted implements Transport {
  Scripted(this._answer);

  final FutureOr<Response> Function(int, Request) _answer;
  final requests = <Request>[];

  Workspace get workspace => Tenon('http://host', transport: this, retries: 1).workspace('w');

  @override
  Future<Response> send(Request request) async =>
      _answer((requests..add(request)).length - 1, request);

  @override
  void close() {}
}

Response answer(String body, {int status = 200, Map<String, String> headers = const {}}) =>
    Response(status, headers, Stream.value(utf8.encode(body)));

String failure(String code) => '{"error": {"code": "$code", "message": "no"}}';

Future<void> main() async {
  await test('only what is safe is repeated', () async {
    const cases = [
      ('GET', null, 503, '', 2),
      ('GET', null, 500, '', 1),
      ('GET', null, 429, '61', 1),
      ('GET', null, 429, 'Fri, 06 Nov 2999 08:49:37 GMT', 1),
      ('POST', null, 503, '0', 1),
      ('POST', 'key', 503, '', 2),
      ('POST', null, 429, '0', 2),
      ('POST', null, 429, 'Sun, 06 Nov 1994 08:49:37 GMT', 2),
      ('POST', null, 429, '', 1),
    ];
    for (final (method, key, status, wait, want) in cases) {
      final host = Scripted(
        (_, _) => answer(failure('later'), status: status, headers: {'retry-after': wait}),
      );
      final error = await thrown<ApiException>(
        () => host.workspace.request(method, '/a', key: key),
      );
      check([error.code, host.requests.length], [ErrorCode.unknown, want], '$method $status $wait');
    }
    for (final wasSent in [true, false]) {
      final host = Scripted((_, _) => throw ConnectionException('lost', wasSent: wasSent));
      await thrown<ConnectionException>(() => host.workspace.tools.call('a'));
      check(host.requests.length, wasSent ? 1 : 2);
    }
  });

  await test('an answer that is read whole has a limit', () async {
    // The pieces are one list, so it takes little memory.
    final pieces = [...List.filled(512, Uint8List(1 << 20)), Uint8List(1)];
    final host = Scripted((_, _) => Response(200, const {}, Stream.fromIterable(pieces)));
    final error = await thrown<UnexpectedAnswerException>(() => host.workspace.tools.call('a'));
    check('$error'.contains('512 MiB'), true, '$error');
  });

  await test('requests that are refused together share one token', () async {
    var asked = 0;
    final host = Scripted(
      (_, request) => request.headers['authorization'] == 'Bearer 2'
          ? answer('{}')
          : answer(failure('unauthorized'), status: 401),
    );
    final tenon = Tenon('http://host', transport: host, tokenProvider: () async => '${++asked}');
    await [for (var i = 0; i < 8; i++) tenon.me()].wait;
    check(asked, 2);
  });

  await test('bad input sends nothing, and no secret is quoted', () async {
    final host = Scripted((_, _) => answer('{}'));
    for (final attempt in <void Function()>[
      () => host.workspace.thread(''),
      () => host.workspace.files.delete('a/../b'),
      () => host.workspace.files.open('a', start: 2, end: 2),
      () => Tenon('host:1'),
      () => Tenon('http://a:secret@host'),
      () => Tenon('http://host', token: 'a\nsecret'),
    ]) {
      check('${await thrown<ArgumentError>(attempt)}'.contains('secret'), false);
    }
    check(host.requests, <Request>[]);
  });

  await test("a proxy's page is not taken for the host's", () async {
    final host = Scripted((_, _) => answer('<html>', headers: {'content-type': 'text/html'}));
    await thrown<UnexpectedAnswerException>(host.workspace.agents);
    await thrown<UnexpectedAnswerException>(host.workspace.thread('t').events().toList);
  });

  await test('silence ends a request, before its head and after', () async {
    for (final head in [
      Completer<Response>().future,
      Future.value(Response(200, {}, StreamController<List<int>>().stream)),
    ]) {
      final host = Scripted((_, _) => head);
      const silence = Duration(milliseconds: 20);
      await thrown<ConnectionException>(
        Tenon('http://host', transport: host, retries: 0, silence: silence).me,
      );
      await host.requests.single.aborted;
    }
  });

  await test('a stream resumes until the host ends it', () async {
    final host = Scripted(
      (n, _) => answer(
        [
          'id: 4\n\nid: 5\ndata: {"id"',
          'id: 5\ndata: {"id": 5}\n\nevent: error\ndata: ${failure('unauthorized')}\n\n',
          'event: error\ndata: ${failure('forbidden')}\n\n',
        ][n],
      ),
    );
    final ids = <int>[];
    final error = await thrown<ApiException>(
      () => host.workspace.service('s').events().forEach((it) => ids.add(it.id)),
    );
    check(
      [ids, error.code],
      [
        [5],
        ErrorCode.forbidden,
      ],
    );
    check(
      [for (final request in host.requests) request.headers['last-event-id']],
      [null, '4', '5'],
    );
  });

  await test("a stream's patience ends", () async {
    final tenon = Tenon(
      'http://host',
      transport: Scripted((_, _) => answer('')),
      patience: Duration.zero,
    );
    await thrown<ConnectionException>(tenon.workspace('w').thread('t').events().toList);
  });

  await test('a quiet stream ends when it is cancelled, or its client is closed', () async {
    for (final closes in [false, true]) {
      final (listened, left) = (Completer<void>(), Completer<void>());
      final body = StreamController<List<int>>(
        onListen: listened.complete,
        onCancel: left.complete,
      );
      final tenon = Tenon(
        'http://host',
        transport: Scripted((_, _) => Response(200, {}, body.stream)),
      );
      final subscription = tenon.workspace('w').thread('t').events().listen(null);
      await listened.future;
      if (closes) {
        tenon.close();
        await thrown<ClosedException>(subscription.asFuture<void>);
      } else {
        await subscription.cancel();
      }
      await left.future;
    }
  });
}
