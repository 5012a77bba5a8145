import 'message.dart';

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
