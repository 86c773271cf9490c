(method name: (_) @name body: (_)? @body) @function
(singleton_method name: (_) @name body: (_)? @body) @function
(class name: (_) @name body: (_)? @body) @type
(module name: (_) @name body: (_)? @body) @type
(singleton_class body: (_)? @body) @type
(alias name: (_) @name) @member
(assignment left: [(constant) (class_variable) (global_variable)] @name right: (_) @value) @member
(call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)
  (#match? @_macro "^([cm]?attr_[a-z]+|class_attribute|delegate)$")) @member
(call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name) block: (_)? @body
  (#any-of? @_macro "alias_method" "define_method")) @member

;; details
(call method: (_) @call)
(call !receiver method: (identifier) @_raise arguments: (argument_list . (_) @raise) (#any-of? @_raise "raise" "fail"))
(call method: (identifier) @_require arguments: (argument_list . (string) @import) (#match? @_require "^require"))
