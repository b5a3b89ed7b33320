/// Tenon's peer protocol: calls both ways, events and sound, on a channel that you supply.
library;

export 'src/peer/channel.dart';
export 'src/peer/credentials.dart' hide helloOf;
export 'src/peer/events.dart';
export 'src/peer/peer.dart';
export 'src/peer/tools.dart' hide serve;
export 'src/peer/voice.dart';
export 'tenon.dart';
