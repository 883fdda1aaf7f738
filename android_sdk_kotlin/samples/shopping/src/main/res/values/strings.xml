<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">Shopping list</string>
    <string name="add_item">Add item</string>
    <string name="added_this_run">Added since launch: %d</string>
    <string name="clear">Clear</string>
    <string name="clear_list">Clear list</string>
    <string name="clear_question">Remove every item?</string>
    <string name="empty">Nothing to buy</string>
    <string name="keep">Keep</string>
    <string name="name">Name</string>
    <string name="name_missing">Enter a name</string>
    <string name="new_item">New item</string>
    <string name="quantity">Quantity</string>
    <string name="save">Save</string>
    <string name="sort_by_name">Sort by name</string>
</resources>
