import 'approvals.dart';
import 'json.dart';
import 'messages.dart';
import 'threads.dart';

/// Something that has happened in a thread.
sealed class ThreadEvent {
  const ThreadEvent(this.json);

  factory ThreadEvent.fromJson(Json json) => switch (json['type']) {
    'delta' => Delta._(json),
    'reset' => Reset._(json),
    'message' => MessageAdded._(json),
    'queued' => MessageQueued._(json),
    'run_started' => RunStarted._(json),
    'run_waiting' => RunWaiting._(json),
    'run_ended' => RunEnded._(json),
    'tool_started' => ToolStarted._(json),
    'approval_requested' => ApprovalRequested._(json),
    'approval_decided' => ApprovalDecided._(json),
    'question' => Question._(json),
    'sub_agent' => SubAgent._(json),
    'note' => Note._(json),
    'summary' => Summary._(json),
    'title' => Titled._(json),
    'heard' => Heard._(json),
    _ => UnknownEvent._(json),
  };

  final Json json;

  String get type => json.field('type');

  /// It counts from 1, and is null for an event that is not stored.
  int? get id => json.field('id');
  DateTime? get at => json.optionalTime('at');

  @override
  String toString() => '$json';
}

/// A piece of a reply that is arriving. Either part may be empty.
final class Delta extends ThreadEvent {
  const Delta._(super.json);
  String get text => json.field<String?>('text') ?? '';
  String get reasoning => json.field<String?>('reasoning') ?? '';
}

/// The deltas since the assistant's last message are void.
final class Reset extends ThreadEvent {
  const Reset._(super.json);
}

/// A whole message. The assistant's replaces its deltas.
final class MessageAdded extends ThreadEvent {
  const MessageAdded._(super.json);
  Message get message => json.field('message');
}

/// A message that waits. It comes again, with this id as its [Message.queuedAs].
final class MessageQueued extends ThreadEvent {
  const MessageQueued._(super.json);
  Message get message => json.field('message');
}

final class RunStarted extends ThreadEvent {
  const RunStarted._(super.json);
  Run get run => json.field('run');
}

/// The run needs an approval or an answer.
final class RunWaiting extends ThreadEvent {
  const RunWaiting._(super.json);
  Run get run => json.field('run');
}

/// A run's last event, also if it has failed.
final class RunEnded extends ThreadEvent {
  const RunEnded._(super.json);
  Run get run => json.field('run');
}

final class ToolStarted extends ThreadEvent {
  const ToolStarted._(super.json);
  String get callId => json.field('call_id');
  String get name => json.field('name');
}

final class ApprovalRequested extends ThreadEvent {
  const ApprovalRequested._(super.json);
  String get callId => json.field('call_id');
  Approval get approval => json.field('approval');
}

final class ApprovalDecided extends ThreadEvent {
  const ApprovalDecided._(super.json);
  String get callId => json.field('call_id');
  String get approvalId => json.field('approval_id');
  bool get isApproved => json.field('approved');
  String? get by => json.field('by');
}

/// The agent's, which [Thread.send] answers.
final class Question extends ThreadEvent {
  const Question._(super.json);
  String get text => json.field('text');
  List<String> get choices => json.list('choices');
}

/// Another agent works on a task, in a thread of its own.
final class SubAgent extends ThreadEvent {
  const SubAgent._(super.json);
  String get task => json.field('task');
  String get thread => json.field('thread');
}

/// A workflow's, such as a plan.
final class Note extends ThreadEvent {
  const Note._(super.json);
  String get kind => json.field('kind');
  Object? get data => json['data'];
}

/// It stands in, for the model, for the events up to [through].
final class Summary extends ThreadEvent {
  const Summary._(super.json);
  String get text => json.field('text');
  int get through => json.field('through');
}

final class Titled extends ThreadEvent {
  const Titled._(super.json);
  String get title => json.field('title');
}

/// A spoken reply was cut off, and now has only this text.
final class Heard extends ThreadEvent {
  const Heard._(super.json);
  int get messageId => json.field('message');
  String get text => json.field('text');
}

/// Of a type that a later host has added.
final class UnknownEvent extends ThreadEvent {
  const UnknownEvent._(super.json);
}
