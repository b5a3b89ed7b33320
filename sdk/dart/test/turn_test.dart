import 'package:tenon/src/turn.dart';
import 'package:tenon/tenon.dart';

import 'check.dart';

Json said(int id, String role, String text, {int? queuedAs}) => {
  'type': 'message',
  'id': id,
  'message': {
    'role': role,
    'queued_as': queuedAs,
    'parts': [
      {'type': 'text', 'text': text},
    ],
  },
};

Json delta(String text) => {'type': 'delta', 'text': text};

Future<void> main() => test("a turn's deltas add up to its reply", () {
  const reset = {'type': 'reset'}, queued = {'type': 'queued', 'id': 5};
  final mine = said(5, 'user', 'Hi');
  <String, List<Json>>{
    '5 ab c 6': [mine, delta('ab'), reset, delta('a'), delta('bc'), said(6, 'assistant', 'abc')],
    '5 a bc 6': [mine, delta('a'), said(6, 'assistant', 'abc')],
    '5 ab reset xy': [mine, delta('ab'), reset, delta('xy')],
    '5 ab reset a': [
      mine,
      delta('ab'),
      {...reset, 'id': 6},
      delta('a'),
    ],
    '5 a 6 a 7': [mine, delta('a'), said(6, 'assistant', 'a'), said(7, 'assistant', 'a')],
    '5 7 new': [queued, delta('old'), said(7, 'user', 'Hi', queuedAs: 5), delta('new')],
    '5 abc reset xyz 6': [mine, delta('abc'), said(6, 'assistant', 'xyz')],
  }.forEach((want, events) {
    final got = [
      for (final event in events.map(ThreadEvent.fromJson).expand(Turn(5).take))
        switch (event) {
          Delta(:final text) => text,
          Reset() => 'reset',
          _ => event.id,
        },
    ];
    check(got.join(' '), want);
  });
});
