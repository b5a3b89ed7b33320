import 'dart:async';
import 'dart:convert';
import 'dart:typed_data';

import '../body.dart';
import '../client.dart';
import '../exceptions.dart';
import '../json.dart';
import '../link.dart';
import '../route.dart';
import '../workspace.dart';
import 'call.dart';
import 'calls.dart';
import 'channel.dart';
import 'credentials.dart';
import 'events.dart';
import 'frame.dart';
import 'tools.dart';
import 'voice.dart';

/// A connection that the host has welcomed. Once it has ended, its methods throw a
/// [ClosedException].
final class Peer {
  Peer._(
    this._channel,
    this._lossy,
    this._workspace,
    this._credentials,
    this._sizes,
    this._patience,
  );

  /// Greets the host, and completes at its welcome, which a device that pairs has to wait for. To
  /// give up, close the channel. A refusal is an [ApiException], and closes the channels.
  ///
  /// [workspace] is the name in the channel's URL. [lossy] is the channel `tenon-lossy`, for notes
  /// and sound. [frame] is the largest message to take, and [window] how much of one body may wait
  /// unread. After a silence of [patience], the host counts the peer as gone.
  static Future<Peer> connect(
    DataChannel channel, {
    required String workspace,
    required Credentials credentials,
    DataChannel? lossy,
    int frame = largestFrame,
    int window = hostWindow,
    Duration? patience,
  }) async {
    RangeError.checkValueInInterval(frame, 512, largestFrame, 'frame');
    RangeError.checkValueInInterval(window, 512, 16 << 20, 'window');
    final sizes = (frame: frame, window: window);
    final peer = Peer._(channel, lossy, workspace, credentials, sizes, patience).._listen();
    peer.welcome = await peer._welcomed.future;
    return peer;
  }

  final DataChannel _channel;
  DataChannel? _lossy;
  final String _workspace;
  final Credentials _credentials;
  final Sizes _sizes;
  final Duration? _patience;

  final _welcomed = Completer<Welcome>();
  final _done = Completer<TenonException?>();
  final _events = StreamController<PeerEvent>.broadcast();
  late final _calls = Calls(
    _sizes,
    post: _post,
    serve: (call, method) => unawaited(serve(call, method, _tools)),
    hangUp: _end,
  );
  var _tools = const <PeerTool>[];
  var _sequence = 0;
  ClosedException? _closed;

  /// Whom the host takes the peer for.
  late final Welcome welcome;

  /// The ordinary client, whose requests are calls on this connection.
  late final Tenon client = Tenon('http://peer.invalid', transport: _calls);

  Workspace get workspace => client.workspace(_workspace);

  /// The host's events and sound. What comes while nobody listens is dropped.
  Stream<PeerEvent> get events => _events.stream;

  /// Completes when the connection has ended: with null after [close], with an [ApiException]
  /// after the host's goodbye, and with a [ConnectionException] after a loss.
  Future<TenonException?> get done => _done.future;

  /// Whether a new connection could fare better than one that ended so. Pause at random first.
  static bool shouldReconnect(Object? ending) => switch (ending) {
    ConnectionException() ||
    ApiException(
      code: ErrorCode.unavailable || ErrorCode.tooManyCalls || ErrorCode.conflict,
    ) => true,
    _ => false,
  };

  /// Calls any method with JSON. Unlike the ordinary client, it repeats nothing.
  Future<Json> call(String method, {Json arguments = const {}, Future<void>? cancel}) async {
    final reply = await _calls.exchange(method, const {}, Body.json(arguments), cancel);
    if (reply.status ~/ 100 != 2) {
      throw exceptionIn(await readWhole(reply.body), status: reply.status);
    }
    return reply.status == 204 ? {} : await objectOf(reply);
  }

  Future<void> ping() => call('ping');

  /// Replaces all the tools that the program serves on this connection.
  Future<void> declare(List<PeerTool> tools) async {
    final before = _tools;
    // First, since a call may come before the reply does.
    final declared = _tools = List.of(tools);
    try {
      await call('tools.declare', arguments: {'tools': declared});
    } on TenonException {
      if (identical(_tools, declared)) _tools = before;
      rethrow;
    }
  }

  /// Begins a spoken conversation, and ends the one before.
  ///
  /// It goes on in [thread], or else in a new one of [agent], which is by default the device's.
  /// With [detect], the host tells when someone speaks, and ends an utterance at a [pause].
  Future<Voice> startVoice({
    String? thread,
    String? agent,
    VoiceCodec codec = VoiceCodec.opus,
    int rate = 16000,
    bool detect = false,
    Duration? pause,
  }) async {
    final started = await call(
      'voice.start',
      arguments: {
        'thread': ?thread,
        'agent': ?agent,
        'codec': codec.name,
        'rate': rate,
        'detect': detect,
        'pause': ?pause?.inMilliseconds,
      },
    );
    return Voice(this, workspace.thread(started.field('thread')));
  }

  /// Sends an event.
  void emit(String name, [Json data = const {}]) => _offer(_whole(Kind.event, name, data));

  /// Calls a route, such as `POST tools/log_add`, with JSON that fits in one frame. It gets no
  /// reply and may be dropped, which suits readings that the next will replace.
  void note(String route, [Json data = const {}]) => _offer(_whole(Kind.note, route, data), _lossy);

  /// Sends the next audio frame, as [Voice.send] does.
  void sendAudio(List<int> sound) {
    _offer(Frame(Kind.audio, id: _sequence, body: sound), _lossy);
    _sequence = (_sequence + 1).toUnsigned(32);
  }

  /// Ends the connection, and all its calls. Runs go on.
  void close() => _end();

  static Frame _whole(Kind kind, String line, Json data) =>
      Frame(kind, line: line, body: utf8.encode(jsonEncode(data)));

  void _offer(Frame frame, [DataChannel? lossy]) {
    if (_closed case final closed?) throw closed;
    if (lossy == null) return _post(frame);
    final message = frame.encode();
    try {
      lossy.send(message);
    } on Object {
      _post(frame);
    }
  }

  void _post(Frame frame) {
    final message = frame.encode();
    try {
      if (_closed == null) _channel.send(message);
    } on Object catch (error) {
      _end(ConnectionException(error));
    }
  }

  void _listen() {
    _channel.messages.listen(
      _receive,
      onError: (Object error) => _end(ConnectionException(error)),
      onDone: () => _end(const ConnectionException('it ended with no goodbye')),
    );
    // It is for the reliable channel to say when and why the connection has ended.
    _lossy?.messages.handleError((Object _) {}).listen(_receive, onDone: _dropLossy);
  }

  void _receive(Uint8List message) {
    if (_closed != null) return;
    try {
      final frame = Frame.decode(message);
      switch (frame.kind) {
        case Kind.call || Kind.reply || Kind.data || Kind.cancel || Kind.credit:
          _calls.take(frame);
        case Kind.event:
          _hear(frame);
        case Kind.audio:
          _events.add(Audio(frame.id, Uint8List.fromList(frame.body)));
        case Kind.note || Kind.other:
      }
    } on FormatException catch (error) {
      _end(UnexpectedAnswerException(error.message));
    }
  }

  void _hear(Frame event) {
    final isGreeting = !_welcomed.isCompleted;
    switch ((event.line, tryDecode(lenientText(event.body)))) {
      case ('goodbye', _):
        _end(exceptionIn(event.body));
      case ('ping', _):
        break;
      case ('challenge', {'nonce': final String nonce}) when isGreeting:
        unawaited(_sayHello(nonce));
      case ('pairing', {'code': final String code, 'expires_in': final int seconds})
          when isGreeting:
        if (_credentials case DeviceCredentials(:final onPairing?)) {
          onPairing(code, Duration(seconds: seconds));
        }
      case ('welcome', final Json welcome) when isGreeting:
        _welcomed.complete(Welcome(welcome));
      case (final name, final data):
        _events.add(PeerEvent.of(name, data));
    }
  }

  Future<void> _sayHello(String nonce) async {
    try {
      emit('hello', {
        ...await helloOf(_credentials, _workspace, nonce),
        'frame': _sizes.frame,
        'window': _sizes.window,
        'patience': ?_patience?.inSeconds,
      });
    } on Object catch (error, trace) {
      if (!_welcomed.isCompleted) _welcomed.completeError(error, trace);
      _end();
    }
  }

  void _dropLossy() {
    _lossy?.close().ignore();
    _lossy = null;
  }

  void _end([TenonException? cause]) {
    if (_closed != null) return;
    final closed = _closed = ClosedException(cause);
    if (!_welcomed.isCompleted) _welcomed.completeError(cause ?? closed);
    _calls.endAll(closed);
    _events.close().ignore();
    _channel.close().ignore();
    _dropLossy();
    _done.complete(cause);
  }
}

extension type Welcome(Json json) {
  String get who => json.field('who');
  String? get name => json.field('name');

  /// A device's.
  String? get agent => json.field('agent');
}
