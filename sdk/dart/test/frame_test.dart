import 'dart:convert';
import 'dart:math';

import 'package:tenon/src/json.dart';
import 'package:tenon/src/peer/frame.dart';

import 'check.dart';
import 'vectors.dart';

Frame frameOf(Json said) {
  final head = said['head'] as Json? ?? {};
  return Frame(
    Kind.values.byName(said.field('kind')),
    id: (said['id'] ?? said['sequence'] ?? 0) as int,
    isLast: said['last'] == true,
    line: head['line'] as String? ?? '',
    fields: {for (final [name, value] in head.list<List<Object?>>('fields')) '$name': '$value'},
    body: [...utf8.encode(said['body'] as String? ?? ''), ...unhex(said['sound'] ?? '')],
    credit: said['bytes'] as int? ?? 0,
  );
}

List<Object> partsOf(Frame it) => [
  it.kind,
  if (it.kind != Kind.other) ...[it.id, it.isLast, it.line, it.fields, it.body, it.credit],
];

Frame randomFrame(Random random) {
  String word() => ['a', 'é', '三', 'x-y'][random.nextInt(4)] * (1 + random.nextInt(30));
  final (kind, id) = (Kind.values[1 + random.nextInt(8)], random.nextInt(1 << 32));
  if (kind == Kind.credit) return Frame(kind, id: id, credit: random.nextInt(1 << 32));
  return Frame(
    kind,
    id: id,
    isLast: random.nextBool(),
    line: kind.hasHead ? '${word()} ${word()}' : '',
    fields: {
      if (kind.hasHead)
        for (var left = random.nextInt(4); left > 0; left--) word(): '${word()}:${word()}',
    },
    body: List.generate(random.nextInt(100), (_) => random.nextInt(256)),
  );
}

Future<void> main() async {
  await test('frames are those of the vectors', () async {
    final [frames, tolerated, malformed] = [
      for (final name in ['frames', 'tolerated', 'malformed']) vectors.list<Json>(name),
    ];
    check([frames, tolerated, malformed].any((list) => list.isEmpty), false);
    for (final vector in frames) {
      check(frameOf(vector.field('frame')).encode(), unhex(vector['hex']));
    }
    for (final vector in [...frames, ...tolerated]) {
      check(partsOf(Frame.decode(unhex(vector['hex']))), partsOf(frameOf(vector.field('frame'))));
    }
    for (final vector in malformed) {
      await thrown<FormatException>(() => Frame.decode(unhex(vector['hex'])));
    }
  });

  await test('a frame survives, and a damaged one throws nothing but a FormatException', () {
    var refused = 0;
    for (var seed = 0; seed < 3000; seed++) {
      final random = Random(seed);
      final frame = randomFrame(random);
      final message = frame.encode();
      check(partsOf(Frame.decode(message)), partsOf(frame), 'seed $seed');
      message[random.nextInt(message.length)] = random.nextInt(256);
      try {
        Frame.decode(message.sublist(0, random.nextInt(message.length + 1)));
      } on FormatException {
        refused++;
      }
    }
    check(refused > 0, true);
  });

  await test('what the host would misread is not encoded', () async {
    for (final frame in [
      const Frame(Kind.call),
      const Frame(Kind.call, line: 'ping\nrange: 1'),
      const Frame(Kind.call, line: 'ping', fields: {'a': 'b\nc: d'}),
      const Frame(Kind.call, line: 'ping', fields: {'a:': 'b'}),
      Frame(Kind.call, line: 'a' * (largestHead + 1)),
      Frame(Kind.data, body: List.filled(largestFrame, 0)),
    ]) {
      await thrown<ArgumentError>(frame.encode);
    }
  });
}
