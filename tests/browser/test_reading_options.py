"""The Data page says how a file was read, and each assumption can be overruled there."""

import io

import xlsxwriter
from playwright.sync_api import expect

from benchmarks.browser import press, settle


def upload(page, name, content):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})
    expect(page.get_by_role("button", name="How it was read")).to_be_visible()
    settle(page)


def choose(page, label, choice):
    field = page.get_by_role("combobox", name=label)
    if not field.is_visible():
        press(page, "How it was read")
    field.click()
    field.fill(choice)
    page.get_by_role("option", name=choice).first.click()
    settle(page)


def test_every_assumption_can_be_overruled(page, address):
    rows = [f"{1 + row % 7}.{100 + row} {('да', 'нет')[row % 2]}" for row in range(24)]
    page.goto(address)
    upload(page, "loans.txt", "\n".join(["Отчёт", "сумма ответ", *rows]).encode("cp1251"))
    choose(page, "Encoding", "Cyrillic")
    choose(page, "Separator", "semicolon")
    expect(page.get_by_text("name the separator")).to_be_visible()
    choose(page, "Separator", "space")
    choose(page, "Column names", "in row 2")
    expect(page.get_by_text("can be read in two ways")).to_be_visible()
    choose(page, "Numbers are written", "1.234,5")
    page.reload()
    expect(page.get_by_text('Rules will predict "ответ"')).to_be_visible()
    expect(page.get_by_text("Read with")).to_contain_text("a space between columns; column names in row 2")
    expect(page.locator("td", has_text="1100").first).to_be_attached()

    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet("Empty")
        for name, size in (("Spring", 30), ("Autumn", 20)):
            sheet = book.add_worksheet(name)
            sheet.write_column(0, 0, ["age", *(20 + 7 * row % 11 for row in range(size))])
            sheet.write_column(0, 1, [f"{name} class", *"ab" * (size // 2)])
    press(page, "Use another table")
    upload(page, "loans.xlsx", content.getvalue())
    expect(page.get_by_text("Read with")).to_contain_text('the sheet "Spring"')
    choose(page, "Sheet", "Empty")
    expect(page.get_by_text('The sheet "Empty" is empty')).to_be_visible()
    choose(page, "Sheet", "Autumn")
    expect(page.get_by_text('Rules will predict "Autumn class"')).to_be_visible()
