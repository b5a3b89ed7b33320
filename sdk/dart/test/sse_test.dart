import 'dart:convert';
import 'dart:math';

import 'package:tenon/src/sse.dart';
import 'package:tenon/tenon.dart';

import 'check.dart';

extension on Random {
  T pick<T>(List<T> choices) => choices[nextInt(choices.length)];
}

Future<void> main() async {
  await test('events survive any line ends, pieces and cut', () {
    for (var seed = 0; seed < 1000; seed++) {
      final random = Random(seed);
      final end = random.pick(['\n', '\r\n', '\r']);
      final bytes = [
        ...utf8.encode(random.pick(['', '\uFEFF'])),
      ];
      final byEnd = <int, ServerEvent>{};
      for (var left = 1 + random.nextInt(5); left > 0; left--) {
        const letters = ['a', ' ', ':', '\n', '三', '🪵', 'data: '];
        final data = List.generate(random.nextInt(12), (_) => random.pick(letters)).join();
        final event = (name: random.pick(['', 'delta']), id: random.pick([null, '7']), data: data);
        final lines = [
          ...random.pick([
            <String>[],
            [': comment'],
            ['retry: 5'],
            [':', ''],
          ]),
          'event:${event.name}',
          if (event.id case final id?) 'id: $id',
          for (final line in data.split('\n')) 'data: $line',
        ];
        bytes.addAll(utf8.encode(lines.join(end) + end));
        byEnd[bytes.length + 1] = event;
        bytes.addAll(end.codeUnits);
      }
      for (final cut in [bytes.length, random.nextInt(bytes.length)]) {
        final (parser, got) = (SseParser(), <ServerEvent>[]);
        for (var at = 0; at < cut;) {
          got.addAll(parser.add(bytes.sublist(at, at = min(cut, at + 1 + random.nextInt(9)))));
        }
        check(got, [
          for (final end in byEnd.keys)
            if (end <= cut) byEnd[end],
        ], 'seed $seed');
      }
    }
  });

  await test('a block may have only an id', () {
    check(SseParser().add(utf8.encode('id: 0\n\nevent: alone\n\ndata\n\n')), [
      (name: '', id: '0', data: ''),
      (name: '', id: null, data: ''),
    ]);
  });

  await test('an event has a limit', () async {
    for (final text in ['x' * 200, 'data: x\n' * 200]) {
      await thrown<UnexpectedAnswerException>(() => SseParser(limit: 100).add(text.codeUnits));
    }
  });
}
