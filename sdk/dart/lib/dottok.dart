/// A small, fast and exact tokenizer. Start at [Tokenizer].
///
/// ```dart
/// final tokenizer = await Tokenizer.fromAssets(rootBundle.load);
/// final ids = tokenizer.encode('Hi');
/// ```
library;

export 'src/chat.dart' show ChatFeatures, PreparedChat;
export 'src/decode_stream.dart' show DecodeStream;
export 'src/matcher.dart' show Matcher;
export 'src/message.dart';
export 'src/model_inputs.dart' show ModelInputs, PaddingStrategy, Side, TruncationStrategy;
export 'src/parts.dart' show Part, Span;
export 'src/reply_event.dart';
export 'src/reply_stream.dart' show ReplyStream;
export 'src/tok_exception.dart' show TokErrorKind, TokException;
export 'src/token_bytes.dart';
export 'src/tokenizer.dart';
export 'src/values.dart' show ChatObject, Json, Trusted;
