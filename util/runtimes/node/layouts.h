/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of a struct v8_layout[], as scripts/node-layouts prints them. */
/* clang-format off */
{ V8_VERSION(11, 3),
  .function_type = 2066, .shared_type = 262, .scope_type = 261, .script_type = 167,
  .debug_type = 153, .bytecode_type = 191, .code_type = 245, .function_shared = 24,
  .shared_name = 16, .shared_script = 32, .scope_header = 3, .bytecode_data = 54,
  .stream_header = 16, .baseline_kind = 11, .literals_index = 2, .sites_index = 7,
  .exit_frame = 384, .first_entry = 416, .step_flags = 1, .bytecode_positions = 32,
  .code_data = 16, .code_table = 24, .code_flags = 48, .code_size = 56, .debug_script = 24,
  .bytecode_sizes =
	"bbbbbcdeffgcbcbbbbbceecccdcccbbbcdddecceeceedeedddeeefefddddddddddddddddddddddddccccbbbc"
	"cceffefgfdefffgeeffddddddddccccbfebcebedecddddbbbeccccccccccccccccccccccecddfcbbbbcbbcef"
	"eebccbbbbbbbbbbbbbbbbbbbbbbdfhjhjdbdbbbbbdhhdddfdddbbbcfffhddhhdhhehhfffhhhihiffffffffff"
	"ffffffffffffffddddbbbdddhjjhjljfhjjhjggjjffffffffddddbhgbdgbgfgdffffbbbhdddddddddddddddd"
	"ddddddhdffjdbbbbdbbdhjhhbddbbbbbbbbbbbbbbbbbbbbbbfjnrlpfbfbbbbbfnnfffjfffbbbcjjjnffnnfnn"
	"gnnjjjnnnonojjjjjjjjjjjjjjjjjjjjjjjjffffbbbfffnrrnrvrjnrrlpkkrrjjjjjjjjffffblkbfkbkjkfjj"
	"jjbbbnffffffffffffffffffffffnfjjrfbbbbfbbfnrnnbffbbbbbbbbbbbbbbbbb"
},
{ V8_VERSION(12, 4),
  .function_type = 2066, .shared_type = 274, .scope_type = 272, .script_type = 167,
  .debug_type = 154, .bytecode_type = 205, .code_type = 206, .function_shared = 32,
  .shared_name = 16, .shared_script = 32, .scope_header = 3, .bytecode_data = 64,
  .stream_header = 32, .code_flags = 48, .code_size = 52, .baseline_kind = 10,
  .literals_index = 2, .sites_index = 7, .exit_frame = 272, .first_entry = 424, .step_flags = 1,
  .bytecode_positions = 24, .code_data = 8, .code_table = 16,
  .bytecode_sizes =
	"bbbbbcdeffgcbcbbbbbceecccdcccbbbcdddececceeceedeedfddeeefefddddddddddddddddddddddddccccb"
	"bbccceffefgfdefffgeeffdddddddddbcccbbfebcebedecddddbbbeccccccccccccccccccccccecddfcbbbbc"
	"bbcefeebccbbbbbbbbbbbbbbbbbbbbbbdfhjhjdbdbbbbbdhhdddfdddbbbcfffhdhddhhdhhehhfjffhhhihiff"
	"ffffffffffffffffffffffddddbbbdddhjjhjljfhjjhjggjjfffffffffbdddbbhgbdgbgfgdffffbbbhdddddd"
	"ddddddddddddddddhdffjdbbbbdbbdhjhhbddbbbbbbbbbbbbbbbbbbbbbbfjnrlpfbfbbbbbfnnfffjfffbbbcj"
	"jjnfnffnnfnngnnjrjjnnnonojjjjjjjjjjjjjjjjjjjjjjjjffffbbbfffnrrnrvrjnrrlpkkrrjjjjjjjjjbff"
	"fbblkbfkbkjkfjjjjbbbnffffffffffffffffffffffnfjjrfbbbbfbbfnrnnbffbbbbbbbbbbbbbbbbb"
},
{ V8_VERSION(13, 6),
  .function_type = 2065, .shared_type = 282, .scope_type = 280, .script_type = 167,
  .debug_type = 154, .bytecode_type = 186, .code_type = 187, .function_shared = 32,
  .shared_name = 24, .shared_script = 40, .scope_header = 5, .bytecode_data = 64,
  .stream_header = 32, .code_flags = 52, .code_size = 56, .baseline_kind = 10,
  .literals_index = 3, .sites_index = 8, .exit_frame = 320, .first_entry = 472, .step_flags = 1,
  .bytecode_positions = 24, .code_data = 8, .code_table = 16,
  .translation_operands = "geddcbdedddbaaddbbbabbbbbbbbbbbbbbbbbabbbbbcb",
  .bytecode_sizes =
	"bbbbbcdeffgcbcbbbbbceeeccccdcccbbbcdddececceeeceeedeedfddeeefefddddddddddddddddddddddddc"
	"cccbbcccceffefgfdefffgeeffdddddddddbcccbbfebcebedecddddbbbeccccccccccecccccccccccceecdfc"
	"bbbbcbbcefeebccbbbbbbbbbbbbbbbbbbbbbbdfhjhjdbdbbbbbdhhhddddfdddbbbcfffhdhddhhhdhhhehhfjf"
	"fhhhihiffffffffffffffffffffffffddddbbddddhjjhjljfhjjhjggjjfffffffffbdddbbhgbdgbgfgdffffb"
	"bbhddddddddddhddddddddddddhhdfjdbbbbdbbdhjhhbddbbbbbbbbbbbbbbbbbbbbbbfjnrlpfbfbbbbbfnnnf"
	"fffjfffbbbcjjjnfnffnnnfnnngnnjrjjnnnonojjjjjjjjjjjjjjjjjjjjjjjjffffbbffffnrrnrvrjnrrlpkk"
	"rrjjjjjjjjjbfffbblkbfkbkjkfjjjjbbbnffffffffffnffffffffffffnnfjrfbbbbfbbfnrnnbffbbbbbbbbb"
	"bbbbbbbb"
},
{ V8_VERSION(14, 1),
  .function_type = 2065, .shared_type = 286, .scope_type = 284, .script_type = 165,
  .debug_type = 153, .bytecode_type = 184, .code_type = 185, .function_shared = 32,
  .shared_name = 24, .shared_script = 40, .scope_header = 5, .bytecode_data = 64,
  .stream_header = 32, .code_flags = 52, .code_size = 56, .baseline_kind = 10,
  .literals_index = 3, .sites_index = 8, .exit_frame = 328, .first_entry = 480, .step_flags = 2,
  .bytecode_positions = 24, .code_data = 8, .code_table = 16,
  .translation_operands = "geddcbdedddbaaddbbbabbbbbbbbbbbbbbbbbabbbbbcb",
  .bytecode_sizes =
	"bbbbbcdeffgcbcbbbbbceeeccccdcccbbbcdddececceeeceeedeedfddeeefefcddddddddddddeddddddddddd"
	"dccccbbcccceffefgfdefffgeeffdddddddddbcccbbfebcebedecdddddbbbeccccccccccecccccccccccceec"
	"dfcebbbbcbbcefeebccbbbbbbbbbbbbbbbbbbbbbbdfhjhjdbdbbbbbdhhhddddfdddbbbcfffhdhddhhhdhhheh"
	"hfjffhhhihidffffffffffffgffffffffffffddddbbddddhjjhjljfhjjhjggjjfffffffffbdddbbhgbdgbgfg"
	"dfffffbbbhddddddddddhddddddddddddhhdfjdhbbbbdbbdhjhhbddbbbbbbbbbbbbbbbbbbbbbbfjnrlpfbfbb"
	"bbbfnnnffffjfffbbbcjjjnfnffnnnfnnngnnjrjjnnnonofjjjjjjjjjjjjkjjjjjjjjjjjjffffbbffffnrrnr"
	"vrjnrrlpkkrrjjjjjjjjjbfffbblkbfkbkjkfjjjjjbbbnffffffffffnffffffffffffnnfjrfnbbbbfbbfnrnn"
	"bffbbbbbbbbbbbbbbbbb"
},
{ V8_VERSION(14, 6),
  .function_type = 2066, .shared_type = 288, .scope_type = 286, .script_type = 166,
  .debug_type = 153, .bytecode_type = 185, .code_type = 186, .function_shared = 32,
  .shared_name = 24, .shared_script = 40, .scope_header = 5, .bytecode_data = 64,
  .stream_header = 32, .code_flags = 52, .code_size = 56, .baseline_kind = 11,
  .literals_index = 3, .sites_index = 8, .exit_frame = 328, .first_entry = 480, .step_flags = 2,
  .bytecode_positions = 24, .code_data = 8, .code_table = 16,
  .translation_operands = "geddcbdedddbaaddbbbabbbbbbbbbbbbbbbbbabbbbbcb",
  .bytecode_sizes =
	"bbbbbcdeffgcbcbbbbbceeeccccdcccbbbcdddececceeeceeedeedfddeeefefdddddddddddddeddddddddddd"
	"dccccbbcccceffefgfdefffgeeffdeeeeeeddbcccbbfebcebedecdddddbbbeccccccccccecccccccccccceec"
	"dfcfbbbbcbbcefeebccbbbbbbbbbbbbbbbbbbbbbbdfhjhjdbdbbbbbdhhhddddfdddbbbcfffhdhddhhhdhhheh"
	"hfjffhhhihifffffffffffffgffffffffffffddddbbddddhjjhjljfhjjhjggjjfffffffffbdddbbhgbdgbgfg"
	"dfffffbbbhddddddddddhddddddddddddhhdfjdjbbbbdbbdhjhhbdcbbbbbbbbbbbbbbbbbbbbbbfjnrlpfbfbb"
	"bbbfnnnffffjfffbbbcjjjnfnffnnnfnnngnnjrjjnnnonojjjjjjjjjjjjjkjjjjjjjjjjjjffffbbffffnrrnr"
	"vrjnrrlpkkrrjhhhhhhjjbfffbblkbfkbkjkfjjjjjbbbnffffffffffnffffffffffffnnfjrfrbbbbfbbfnrnn"
	"bfcbbbbbbbbbbbbbbbbb"
},
