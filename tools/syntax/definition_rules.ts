import type { LanguageName } from "./languages.ts";

/** How a grammar spells definitions. Each entry is a node type, then `.field` if its name is not in `name`. */
export interface Rules {
  imports: string[];
  /** Nothing inside these is outlined. */
  functions: string[];
  /** Types, modules and the like, whose members are outlined. */
  containers: string[];
  /** These count as definitions only outside functions. */
  variables: string[];
  /** Functions without a name. Whole modules are often wrapped in one, so the functions inside are outlined. */
  closures: string[];
}

const javascript: Rules = {
  imports: ["import_statement"],
  functions: ["function_declaration", "generator_function_declaration", "method_definition"],
  containers: ["class_declaration"],
  variables: ["variable_declarator", "field_definition.property"],
  closures: ["arrow_function", "function_expression", "generator_function"],
};

const typescript: Rules = {
  ...javascript,
  functions: [...javascript.functions, "function_signature", "method_signature", "abstract_method_signature"],
  containers: [
    ...javascript.containers,
    "abstract_class_declaration",
    "interface_declaration",
    "type_alias_declaration",
    "enum_declaration",
    "internal_module",
  ],
  variables: ["variable_declarator", "public_field_definition"],
};

export const RULES: Record<LanguageName, Rules> = {
  python: {
    imports: ["import_statement", "import_from_statement", "future_import_statement"],
    functions: ["function_definition"],
    containers: ["class_definition"],
    variables: ["assignment.left", "type_alias_statement.left"],
    closures: ["lambda"],
  },
  javascript,
  typescript,
  tsx: typescript,
  go: {
    imports: ["import_spec"],
    functions: ["function_declaration", "method_declaration", "method_elem"],
    containers: ["type_spec", "type_alias"],
    variables: ["const_spec", "var_spec", "field_declaration"],
    closures: ["func_literal"],
  },
  rust: {
    imports: ["use_declaration", "extern_crate_declaration"],
    functions: ["function_item", "function_signature_item", "macro_definition"],
    containers: ["struct_item", "enum_item", "union_item", "trait_item", "type_item", "mod_item", "impl_item"],
    variables: ["const_item", "static_item", "enum_variant", "field_declaration", "associated_type"],
    closures: ["closure_expression"],
  },
  java: {
    imports: ["import_declaration"],
    functions: ["method_declaration", "constructor_declaration", "annotation_type_element_declaration"],
    containers: [
      "class_declaration",
      "interface_declaration",
      "enum_declaration",
      "record_declaration",
      "annotation_type_declaration",
    ],
    variables: ["variable_declarator", "enum_constant"],
    closures: ["lambda_expression", "static_initializer"],
  },
};
