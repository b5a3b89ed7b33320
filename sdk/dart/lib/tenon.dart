/// The client for Tenon, a plugin host for AI agents: chats, tools, services and files.
///
/// Begin with [Tenon]. `package:tenon/peer.dart` runs the same client over one connection.
library;

import 'src/client.dart';

export 'src/agents.dart';
export 'src/approvals.dart';
export 'src/body.dart';
export 'src/client.dart';
export 'src/download.dart' show Download;
export 'src/events.dart';
export 'src/exceptions.dart' hide exceptionIn;
export 'src/files.dart';
export 'src/json.dart' show Json;
export 'src/messages.dart';
export 'src/projects.dart';
export 'src/route.dart' show Routes;
export 'src/services.dart';
export 'src/threads.dart';
export 'src/tokens.dart' show TokenProvider;
export 'src/tools.dart' hide callAt, longestCall;
export 'src/transport/transport.dart';
export 'src/workspace.dart';
