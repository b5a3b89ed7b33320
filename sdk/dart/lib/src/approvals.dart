import 'json.dart';
import 'route.dart';

/// Calls that wait for a person's consent.
final class Approvals {
  const Approvals(this._at);

  final Route _at;

  /// The open ones, oldest first: all for an admin, and for others their own.
  Future<List<Approval>> list() => _at.list('approvals');

  Future<Approval> get(String id) => (_at / id).get();

  /// An agent's call runs at once, and any other when its caller repeats it.
  Future<Approval> approve(String id) => (_at / id / 'approve').send('POST');

  Future<Approval> deny(String id) => (_at / id / 'deny').send('POST');
}

extension type Approval(Json json) {
  String get id => json.field('id');

  /// `pending`, `approved` or `denied`.
  String get status => json.field('status');
  String get who => json.field('who');
  String get tool => json.field('tool');
  Object? get arguments => json['arguments'];
  String? get thread => json.field('thread');
  DateTime get askedAt => json.time('asked_at');
  DateTime get expiresAt => json.time('expires_at');
  String? get decidedBy => json.field('decided_by');
}
