import 'dart:convert';
import 'dart:typed_data';

import 'message.dart';

/// A prompt's `ids`. The model may keep the first `reused` of its cache, and
/// `dropped` messages were left out to fit the budget.
typedef PreparedChat = ({Uint32List ids, int reused, int dropped});

/// What a model's chat template can show.
typedef ChatFeatures = ({bool tools, bool parallelCalls, bool reasoning, bool systemRole, bool images});

ChatFeatures chatFeaturesOf(String json) {
  final fields = jsonDecode(json) as Map<String, Object?>;
  bool has(String key) => fields[key] == true;
  return (
    tools: has('tools'),
    parallelCalls: has('parallel_calls'),
    reasoning: has('reasoning'),
    systemRole: has('system_role'),
    images: has('images'),
  );
}

Map<String, Object?> chatRequest(
  List<Message> messages,
  List<Object>? tools,
  bool? addGenerationPrompt,
  Object continueFinalMessage,
  Object? variables,
  String? chatTemplate,
  DateTime? now,
) {
  final DateTime(:year, :month, :day, :hour, :minute, :second, :millisecond, :microsecond) = now ?? DateTime.now();
  return {
    'messages': messages,
    'tools': tools,
    'variables': variables,
    'add_generation_prompt': addGenerationPrompt,
    'continue_final_message': continueFinalMessage,
    'chat_template': chatTemplate,
    'now': [year, month, day, hour, minute, second, 1000 * millisecond + microsecond],
  };
}
