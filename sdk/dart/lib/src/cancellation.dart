import 'dart:async';

import 'exceptions.dart';

/// Tells work that it is no longer wanted. Unlike a future, it can forget a listener.
final class Cancellation {
  Cancellation([Future<void>? trigger]) {
    trigger?.whenComplete(cancel).ignore();
  }

  final _listeners = <void Function(TenonException)>{};
  TenonException? _reason;

  void cancel([TenonException reason = const CancelledException()]) {
    if (_reason != null) return;
    _reason = reason;
    for (final listener in _listeners.toList()) {
      listener(reason);
    }
  }

  /// Throws if it is too late. Gives the way to stop listening.
  void Function() listen(void Function(TenonException) listener) {
    if (_reason case final reason?) throw reason;
    _listeners.add(listener);
    return () => _listeners.remove(listener);
  }
}

/// Gives the way to stop listening to all of them.
void Function() listenToAll(List<Cancellation> all, void Function(TenonException) listener) {
  for (final cancellation in all) {
    if (cancellation._reason case final reason?) throw reason;
  }
  final forgets = [for (final cancellation in all) cancellation.listen(listener)];
  return () {
    for (final forget in forgets) {
      forget();
    }
  };
}

/// Leaves no timer behind, which would keep the program alive.
Future<void> sleep(Duration pause, List<Cancellation> cancellations) async {
  final slept = Completer<void>();
  final forget = listenToAll(cancellations, (reason) {
    if (!slept.isCompleted) slept.completeError(reason);
  });
  final timer = Timer(pause, () {
    if (!slept.isCompleted) slept.complete();
  });
  try {
    await slept.future;
  } finally {
    timer.cancel();
    forget();
  }
}

/// A generator learns of a cancelled subscription only at its next `yield`, which on a quiet
/// stream never comes. This tells it at once.
Stream<T> cancellable<T>(Stream<T> Function(Cancellation) generate) {
  final cancellation = Cancellation();
  // Synchronous, so that a pause reaches the generator before it goes on.
  final controller = StreamController<T>(sync: true);
  controller.onListen = () {
    final source = generate(
      cancellation,
    ).listen(controller.add, onError: controller.addError, onDone: controller.close);
    controller
      ..onPause = source.pause
      ..onResume = source.resume
      ..onCancel = () {
        source.cancel().ignore();
        cancellation.cancel();
      };
  };
  return controller.stream;
}
