# Nouns for characters. A word matches in every case and number, and as the end of a compound:
# Tochter covers Töchter and Königstochter.
format_version: 1
lists:
  men: >-
    Abt Adjutant Admiral Advokat Ahnherr Amtmann Anführer Apostel Apotheker Arbeiter Arzt Assessor
    Bäcker Barbier Baron Bauer Baumeister Begleiter Bengel Besitzer Besucher Betrüger Bettler Bischof
    Bote Bräutigam Bruder Brüderchen Brüderlein Bub Bube Bürger Bursch Bursche Bürschchen Cavalier
    Cousin Dechant Dichter Dieb Diener Direktor Director Doctor Doktor Edelmann Ehemann Einsiedler
    Enkel Fähnrich Feldwebel Fischer Förster Franzose Freier Freiherr Freund Fuhrmann Führer Fürst
    Gärtner Gatte Gebieter Gefährte Geheimrat Gehilfe Gemahl General Genosse Gentleman Geselle
    Gevatter Graf Greis Großvater Hauptmann Hausherr Held Herr Herrscher Herzog Hirt Hofrat Husar
    Inspektor Jäger Jude Junge Jüngling Junker Justizrat Kaiser Kamerad Kandidat Kanzler Kapitän
    Kaplan Kardinal Kaufmann Kavalier Kellner Kerl Knabe Knäblein Knappe Knecht Koch Köhler
    Kommerzienrat Kommissar König Konsul Krämer Krieger Künstler Küster Kutscher Lakai Landrat
    Lehrer Lehrling Leutnant Lieutenant Liebhaber Lord Major Maler Mann Männchen Männlein Marschall
    Matrose Maurer Meister Metzger Minister Mönch Mörder Müller Musikant Nachbar Narr Neffe Notar
    Oberst Obrist Offizier Oheim Onkel Page Papa Papst Pastor Pate Pater Pfaffe Pfarrer Pförtner Philosoph
    Pilger Poet Postillon Prälat Präsident Prediger Priester Prinz Professor Prophet Räuber Rektor
    Reiter Richter Ritter Sänger Schäfer Schalk Schauspieler Schelm Schiffer Schlächter Schmied
    Schneider Schneiderlein Schreiber Schreiner Schüler Schultheiß Schulze Schurke Schuster Schütze
    Schwager Sekretär Senator Sklave Sohn Söhnchen Söhnlein Soldat Student Sultan Tagelöhner Tischler
    Töpfer Vater Väterchen Verwalter Vetter Vogt Vormund Wächter Wanderer Weber Wirt Witwer Zauberer
    Zigeuner
  women: >-
    Äbtissin Amme Baronin Baronesse Base Bäuerin Begleiterin Bettlerin Bonne Braut Cousine Dame
    Dienerin Dirne Enkelin Fee Frau Fräulein Freundin Fürstin Gattin Gebieterin Gefährtin Gemahlin
    Generalin Gespielin Gevatterin Göttin Gouvernante Gräfin Greisin Großmutter Haushälterin Heldin
    Herrin Herzogin Hexe Hirtin Jungfer Jungfrau Kaiserin Kellnerin Köchin Komtesse Königin
    Künstlerin Lady Lehrerin Madame Mädchen Mädel Magd Mägdlein Maid Majorin Mama Mamsell Matrone
    Meisterin Muhme Müllerin Mutter Mütterchen Mütterlein Nachbarin Närrin Nichte Nixe Nonne
    Pastorin Patin Pfarrerin Prinzessin Rätin Sängerin Schauspielerin Schülerin Schwägerin Schwester
    Schwesterchen Schwesterlein Sklavin Tante Tänzerin Tochter Töchterchen Töchterlein Wärterin
    Weib Weibchen Weiblein Wirtin Witwe Wittwe Zauberin Zigeunerin Zofe
  # Of either sex, or of none that the word shows.
  people: >-
    Ankömmling Bewohner Bösewicht Christ Eigentümer Einwohner Familie Feind Flüchtling Fremdling
    Gast Gefolge Gegner Geizhals Geschöpf Gesinde Gesindel Halunke Herrschaft Kind Kindchen
    Kindlein Kollege Leser Liebchen Liebling Lump Majestät Mensch Nachfolger Passagier Patient
    Person Publikum Schar Schildwache Schläfer Schützling Sieger Spitzbube Sünder Tyrann Untertan
    Verbrecher Verräter Volk Waise Wicht Zögling Zuhörer Zuschauer
  # Always plural.
  groups: Eltern Geschwister Leute Vorfahren beide übrige
  # These decline like adjectives, so that only the article tells their gender.
  adjectival: >-
    Abgesandte Alte Älteste Andere Angeklagte Anwesende Beamte Bediente Beide Bekannte Deutsche Dicke
    Dritte Erwachsene Fremde Gefangene Geistliche Gelehrte Geliebte Gesandte Jüngste Kleine Kranke
    Abgeordnete Angestellte Jährige Jugendliche Verdächtige Verletzte Vorsitzende
    Lebende Liebste Reisende Selige Sterbende Tote Unbekannte Unglückliche Verlobte Verstorbene
    Vertraute Verwandte Verwundete
  beings: >-
    Drache Elfe Engel Erlöser Gespenst Gott Heiland Herrgott Kobold Riese Satan Teufel Ungeheuer
    Wichtel Zwerg
  animals: >-
    Adler Affe Ameise Bär Biene Bock Dachs Eber Einhorn Ente Esel Eule Falke Fisch Fliege Floh Fohlen
    Frosch Fuchs Füchsin Gans Gaul Geiß Geißlein Getier Habicht Hahn Hähnchen Hase Häschen Henne
    Hirsch Huhn Hühnchen Hund Hündchen Igel Kalb Kater Katze Kätzchen Krähe Krebs Kröte Kuh Lamm
    Lämmchen Laus Lerche Löwe Maus Mäuschen Mücke Nachtigall Ochse Pferd Pudel Rabe Reh Rehchen
    Ross Schaf Schimmel Schlange Schwan Schwein Sperling Stier Storch Taube Täubchen Tier Tierchen
    Unke Vogel Vögelchen Vöglein Wolf Zaunkönig Ziege

  # For declining a noun in tables and resolved text. These lists make no mentions.
  # The other nouns above are feminine if they name a woman, neuter in -chen and -lein, and
  # else masculine.
  neuter-nouns: >-
    Einhorn Fohlen Gefolge Geschöpf Gesinde Gesindel Gespenst Getier Huhn Kalb Kind Lamm Mädel
    Mitglied Paar Pferd Publikum Reh Ross Schaf Schwein Tier Ungeheuer Volk Weib
  feminine-nouns: >-
    Ameise Bevölkerung Biene Elfe Ente Eule Familie Fliege Füchsin Gans Geiß Gemeinde Gesellschaft
    Henne Herrschaft Katze Kompanie Krähe Kröte Kuh Laus Lerche Majestät Mannschaft Maus Menge Mücke
    Nachtigall Person Schar Schildwache Schlange Taube Truppe Unke Verwandtschaft Waise Ziege
  # A singular that names a group.
  collective-nouns: >-
    Bevölkerung Dienerschaft Familie Gefolge Gemeinde Gesellschaft Gesinde Gesindel Getier Kompanie
    Mannschaft Menge Paar Publikum Schar Truppe Verwandtschaft Volk
  # Said of either sex, and with a form in -in.
  office-nouns: >-
    Anwalt Autor Chef Experte Journalist Kritiker Kunde Manager Mitglied Partner Politiker Polizist
    Sprecher Unternehmer Vertreter Wähler

  # What a report calls someone whom it has named: die 54-Jährige, der SPD-Politiker.
  descriptions: >-
    Jährige Abgeordnete Vorsitzende Autor Autorin Bürgermeister Bürgermeisterin
    Experte Expertin Forscher Forscherin Geschäftsführer Geschäftsführerin Journalist
    Journalistin Kanzlerin Manager Managerin Ministerin Musiker Musikerin Politiker Politikerin
    Präsidentin Regisseur Regisseurin Schriftsteller Schriftstellerin Sportler Sportlerin
    Trainer Trainerin Unternehmer Unternehmerin Wissenschaftler Wissenschaftlerin
  occupations: >-
    Anwalt Anwältin Ärztin Bürgerin Chef Chefin Kollegin Mitarbeiter Mitarbeiterin Polizist Polizistin
    Sprecher Sprecherin Studentin

  # The nouns that are mentions.
  characters: {list: [men, women, people, groups, adjectival, beings, descriptions, occupations]}

  # Words that are joined by a slash may stand for each other.
  synonyms: >-
    Pferd/Ross/Gaul Frau/Weib Gattin/Gemahlin Gatte/Gemahl Königstochter/Prinzessin Königssohn/Prinz
    Vater/Papa Mutter/Mama Onkel/Oheim Tante/Muhme Arzt/Doktor/Doctor Pfarrer/Pastor/Geistliche
    Hexe/Zauberin Knabe/Junge/Bube Mädchen/Dirne/Mädel Gott/Herrgott Teufel/Satan Ziege/Geiß
    Mann/Männchen/Männlein Schneider/Schneiderlein Vogel/Vöglein/Vögelchen Kind/Kindlein/Kindchen
    Schwester/Schwesterchen Bruder/Brüderchen Tochter/Töchterchen/Töchterlein Sohn/Söhnchen/Söhnlein
    Mutter/Mütterchen Katze/Kätzchen Maus/Mäuschen Taube/Täubchen Hund/Hündchen Reh/Rehchen

  family: >-
    Vater Mutter Sohn Tochter Bruder Schwester Großvater Großmutter Stiefvater Stiefmutter
    Stiefsohn Stieftochter Stiefbruder Stiefschwester Eltern Geschwister Onkel Oheim Tante Muhme Base
    Vetter Neffe Nichte Enkel Enkelin Schwager Schwägerin Schwiegervater Schwiegermutter
    Schwiegersohn Schwiegertochter
  # Said of anyone, so that a second use is no sign of the same person.
  general: Mann Frau Mensch Leute Herr Dame Person Kind Mädchen Kerl Weib Freund Freundin Andere

words:
  Jedermann: {mention: false}
