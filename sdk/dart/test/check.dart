/// The little that tests need, since the package depends on nothing.
library;

import 'dart:async';
import 'dart:convert';

/// A failure is thrown on, which ends the program.
Future<void> test(String name, FutureOr<void> Function() body) async {
  try {
    await Future.sync(body).timeout(const Duration(minutes: 2));
    print('ok    $name');
  } on Object {
    print('FAIL  $name');
    rethrow;
  }
}

/// Compares as JSON, with the text of whatever is not.
void check(Object? got, Object? want, [String context = '']) {
  String show(Object? value) => jsonEncode(value, toEncodable: (other) => '$other');
  if (show(got) != show(want)) throw StateError('$context got ${show(got)}, want ${show(want)}');
}

/// Gives what [body] has to throw.
Future<T> thrown<T extends Object>(FutureOr<void> Function() body) async {
  try {
    await body();
  } on T catch (error) {
    return error;
  }
  throw StateError('no $T was thrown');
}
